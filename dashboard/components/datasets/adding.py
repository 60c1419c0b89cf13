"""From the user's files to a dataset in the catalogue."""

from dataclasses import replace
from pathlib import PurePath
from statistics import median

import streamlit as st

from capsmodel.data import classes
from capsmodel.data.importing import Recipe
from capsmodel.data.readers import Options, Reading
from capsmodel.data.readers.text import number
from capsmodel.errors import InputError
from capsmodel.store import catalogue
from dashboard.components.datasets.overview import class_card
from dashboard.components.reading import FORMATS, understood
from dashboard.queries import files
from dashboard.queries.files import Request, Source
from dashboard.text import literal

_ACCEPTED = """Every graph needs a class, and every class ten graphs or more. Any of these will do:
- a table of SMILES, or an SDF, with a class column, or a measurement to divide at a threshold
- a zip of graph files, with a folder for each class or a table of file names and classes
- one file of many graphs, each with a class attribute
- a zip in the layout of the TU collection"""


def adding() -> str | None:
    """Returns the name of the dataset once it is added."""
    uploads = st.file_uploader("Your graphs", accept_multiple_files=True, help=FORMATS)
    if not uploads:
        st.markdown(_ACCEPTED)
        return None
    source = Source({file.name: file.getvalue() for file in uploads}, "".join(file.file_id for file in uploads))
    request = understood(source, Options())
    choices, outcome = st.columns([3, 2])
    with choices.card("How to use it", height="content"):
        recipe = _recipe(files.reading(request), source.key)
        request = _node_choices(request)
    if recipe.class_column is None:
        outcome.info("Choose the column that holds the class.", icon=":material/arrow_back:")
        return None
    try:
        imported = files.imported(request, recipe)
    except InputError as error:
        outcome.error(literal(error), icon=":material/error:")
        return None
    with outcome:
        class_card(imported.dataset)
        st.caption(imported.notes[-1])
        if warnings := imported.warnings[len(files.reading(request).problems) :]:  # which are listed above
            st.warning("\n\n".join(map(literal, warnings)), icon=":material/warning:")
    with choices, st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", PurePath(uploads[0].name).stem[:50], width=300).strip()
        replacing = (entry := catalogue.find(name)) is not None and entry.source == "added"
        if st.button("Replace dataset" if replacing else "Add dataset", type="primary", icon=":material/add:"):
            catalogue.add(replace(imported.dataset, name=name), replacing)
            return name
    return None


def _recipe(reading: Reading, key: str) -> Recipe:
    columns, row = classes.columns(reading), st.container(horizontal=True)
    try:
        likely: int | None = columns.index(classes.choose(reading, None))
    except InputError:
        if not columns:
            raise
        likely = None
    column, threshold = row.selectbox("Class column", columns, likely, key=f"{key}-class"), None
    if column is not None and classes.is_measurement(values := classes.values(reading, column)):
        middle = median([value for text in values if (value := number(text)) is not None] or [0.0])
        about = "Graphs at or above it form one class, and those below it the other."
        threshold = row.number_input(
            "Threshold", value=float(middle), format="%g", help=about, key=f"{key}-{column}-at"
        )
    about = "Graphs with the same value stay in one fold. Without it, molecules go by similarity cluster."
    group = row.selectbox("Group column", columns, None, placeholder="None", help=about, key=f"{key}-group")
    with st.container(horizontal=True, gap="medium"):
        unique = st.checkbox("Drop duplicates", help="Keep one of each, and none where their classes differ.")
        large = st.checkbox("Drop small classes", help="Leave out classes with under ten graphs.")
    return Recipe(column, threshold, group, unique, large)


def _node_choices(request: Request) -> Request:
    reading, options = files.reading(request), request.options
    if any(graph.smiles for graph in reading.graphs):
        again = "Done before the check for duplicates, and again to every molecule that is classified."
        with st.container(horizontal=True, gap="medium"):
            desalt = st.checkbox("Desalt", help=f"Keep the largest organic fragment. {again}")
            neutralise = st.checkbox("Neutralise", help=f"Add or remove protons to cancel charges. {again}")
        options = replace(options, cleaning=("desalt",) * desalt + ("neutralise",) * neutralise)
    columns = next(record.columns for record in reading.records if record.graph)
    if numeric := [name for name, values in columns.items() if all(number(text) is not None for text in values)]:
        options = replace(options, attributes=tuple(st.multiselect("Numeric node attributes to use", numeric)))
    return replace(request, options=options)
