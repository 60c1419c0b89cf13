from dashboard import layout
from dashboard.components.datasets.adding import adding
from dashboard.components.datasets.choosing import ADDING, chosen_dataset
from dashboard.components.datasets.overview import overview

if ADDING.get():
    room = layout.header("Datasets", "Add graphs of your own to train on.")
    room.button("Back to the datasets", icon=":material/arrow_back:", on_click=ADDING.set, args=(None,))
    adding()
else:
    overview(chosen_dataset(layout.header("Datasets", "What is in this dataset?")))
