"""From the user's files to a dataset in the catalogue. An upload cannot be a link, so none of this is in the URL."""

import re
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from capsmodel.data import schemes
from capsmodel.data.dataset import Dataset
from capsmodel.data.importing import Choices
from capsmodel.data.importing.sheet import Sheet
from capsmodel.data.readers import Options
from capsmodel.data.readers.text import number
from capsmodel.errors import InputError
from capsmodel.store import catalogue
from dashboard import actions
from dashboard.components.datasets import choosing
from dashboard.components.datasets.target_card import target_card
from dashboard.components.datasets.target_form import target_form
from dashboard.components.reading import FORMATS, understood
from dashboard.queries import datasets, files
from dashboard.queries.files import Request, Source
from dashboard.text import literal

_ACCEPTED = """Each graph needs something to predict: a class, several yes/no labels, or numbers. Any of these will do:
- a table of SMILES, or an SDF, with columns of classes or measurements
- a zip of graph files or matrices, with a folder for each class or a table of file names and targets
- one file of many graphs, each with its target as an attribute
- a zip in the layout of the TU collection, OGB or DGL"""

# The library names the command line's flags.
_CONTROLS = {
    " (--log)": "",
    "give --value or a threshold": "predict it as numbers or cut it",
    "; --only keeps the rows of one": "",
}


def _for_page(text: str) -> str:
    for flag, control in _CONTROLS.items():
        text = text.replace(flag, control)
    return literal(text)


def adding() -> None:
    # A click is carried out after the form is read, since it can arrive together with a value that was just typed.
    clicked: str | None = st.session_state.pop("dataset-to-add", None)
    with st.container(key="draft-dataset"):
        uploads = st.file_uploader("Your graphs", accept_multiple_files=True, help=FORMATS)
        if not uploads:
            st.markdown(_ACCEPTED)
            _public_set()
            return
        source = Source({file.name: file.getvalue() for file in uploads}, "".join(file.file_id for file in uploads))
        request = understood(source, Options())
        form, outcome = st.columns([3, 2])
        try:
            with form.card("How to use it", height="content"):
                sheet = datasets.sheet(request)
                target, rest = st.container(), st.container()
                with rest:
                    design = _design(sheet, source.key)
                    tidying = st.container(horizontal=True, gap="medium")
                with target:
                    choices = target_form(sheet, design, source.key)
                with tidying:
                    choices, request = choices and _tidied(choices), _node_choices(request)
            if choices is None:
                outcome.info("Say what to predict, and the dataset is checked here.", icon=":material/arrow_back:")
                return
            with outcome:
                imported = datasets.imported(request, choices)
        except InputError as error:
            outcome.error(_for_page(str(error)), icon=":material/error:")
            return
        with outcome:
            target_card(imported.dataset, imported.dataset.target.wanted)
            st.caption(schemes.describe(imported.dataset))
            if warnings := imported.warnings[len(files.reading(request).problems) :]:  # which are listed above
                st.warning("\n\n".join(map(_for_page, warnings)), icon=":material/warning:")
        with form:
            _add(imported.dataset, PurePath(uploads[0].name).stem, clicked)


def _public_set() -> None:
    def chosen() -> None:
        if name := st.session_state["public-set"].strip():
            choosing.show(name)

    label, example = "Or name a set of the TU collection to download", "Such as AIDS"
    st.text_input(label, placeholder=example, key="public-set", on_change=chosen, width=340)


def _add(dataset: Dataset, stem: str, clicked: str | None) -> None:
    """`clicked` is the name that the user agreed to replace, or "" for a click that replaces nothing."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", re.sub(r"[^\w .+-]+", " ", stem)[:50].strip(" .+-"), width=300).strip()
        entry = catalogue.find(name)
        replacing = entry is not None and entry.source == "added" and entry.name == name
        click = partial(st.session_state.update, {"dataset-to-add": name if replacing else ""})
        if replacing:
            question = f"There is already a dataset **{literal(name)}**. Its runs stay, but it is lost."
            actions.confirmed("Replace dataset", click, on=name, question=question, answer="Replace it", type="primary")
        else:
            actions.button("Add dataset", click, on="", type="primary", icon=":material/add:")
    if clicked is not None:
        try:
            catalogue.add(replace(dataset, name=name), replace=clicked == name)
        except InputError as error:
            st.error(literal(error), icon=":material/error:")
            return
        choosing.show(name)
        st.rerun()


def _design(sheet: Sheet, key: str) -> Choices:
    columns = sheet.varying
    with st.container(horizontal=True):
        usual = next((position for position, name in enumerate(columns) if sheet.is_split(name)), None)
        about = "A column that says train, valid or test. Without it, runs cross-validate."
        split = st.selectbox(
            "Split column",
            [None, *columns],
            0 if usual is None else 1 + usual,
            format_func=lambda name: name or "None",
            help=about,
            key=f"{key}-split",
        )
        about = "Graphs with the same value stay in one fold. Without it, molecules go by similarity cluster."
        group = st.selectbox("Group column", columns, None, placeholder="None", help=about, key=f"{key}-group")
    return Choices(split=split, group=group)


def _tidied(choices: Choices) -> Choices:
    about = "Keep one of each: none where their classes differ, and the mean where their numbers do."
    unique, small = st.checkbox("Drop duplicates", help=about), False
    if len(choices.classes) == 1 and choices.threshold is None:
        small = st.checkbox("Drop small classes", help="Leave out classes with under ten graphs.")
    return replace(choices, drop_duplicates=unique, drop_small_classes=small)


def _node_choices(request: Request) -> Request:
    reading, options = files.reading(request), request.options
    if any(graph.smiles for graph in reading.graphs):
        again = "Done before the check for duplicates, and again to every molecule that is classified."
        desalt = st.checkbox("Desalt", help=f"Keep the largest organic fragment. {again}")
        neutralise = st.checkbox("Neutralise", help=f"Add or remove protons to cancel charges. {again}")
        options = replace(options, cleaning=("desalt",) * desalt + ("neutralise",) * neutralise)
    columns = next(record.columns for record in reading.records if record.graph)
    if numeric := [name for name, values in columns.items() if all(number(text) is not None for text in values)]:
        options = replace(
            options, attributes=tuple(st.multiselect("Numeric node attributes to use", numeric, width=600))
        )
    return replace(request, options=options)
