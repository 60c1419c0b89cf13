import streamlit as st

from dashboard import layout
from dashboard.components.home import tour
from dashboard.components.home.latest import latest_model, latest_results
from dashboard.files import ASSETS

IDEAS = {
    "attention": "**Attention** weighs the nodes. The model learns which parts of a graph deserve a closer look.",
    "capsules": "**A capsule** is a small vector. Its length says how sure the model is that something is there, "
    "and its direction what that thing is like.",
    "routing": "**Routing** lets capsules vote. Votes that agree add up to a long class capsule, and the longest one "
    "is the prediction.",
}

layout.header(
    "See what a capsule network learns from graphs",
    "Train one on molecules, proteins or social networks, then trace each prediction back to the nodes.",
)
model = latest_model()

for column, (picture, sentence) in zip(st.columns(3), IDEAS.items(), strict=True):
    column.image(ASSETS / f"{picture}.svg", width="stretch")
    column.markdown(sentence)
st.space("xsmall")
tour.steps(model)
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.caption("Have molecules or networks with a class or a number each?", width="content")
    layout.link("datasets", "Train on your own data", add="true")
if model:
    latest_results(model)
