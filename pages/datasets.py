import streamlit as st

from dashboard import layout
from dashboard.components.datasets.adding import adding
from dashboard.components.datasets.choosing import chosen_dataset
from dashboard.components.datasets.overview import overview

is_adding = st.session_state.get("adding")
room = layout.header("Datasets", "Add graphs of your own to train on." if is_adding else "What is in this dataset?")
if not is_adding:
    overview(chosen_dataset(room))
    st.stop()

room.button("Back to the datasets", icon=":material/arrow_back:", on_click=st.session_state.pop, args=("adding",))
if name := adding():
    st.session_state.update(adding=False)
    st.query_params["dataset"] = name
    st.rerun()
