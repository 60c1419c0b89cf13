"""The wait between starting a run and having something to look at."""

import streamlit as st

from capsmodel.execution import status
from capsmodel.store.runs import Run


@st.fragment(run_every=1)
def wait_for_first_fold(run: Run) -> None:
    """A progress bar, which reloads the page as soon as the run has a finished fold or has stopped."""
    if not run.exists or (state := status.state(run)).finished or not state.active:
        st.rerun()
    fitting = [fold.done for fold in state.live if not fold.preparing]
    text = "Training the first fold" if fitting else "Preparing the graphs" if state.live else "Waiting for the worker"
    st.progress(min(max(fitting, default=0.0), 1.0), f"{text}. This page goes on by itself when the model is ready.")
