"""From a graph and a number per node to what the browser paints. Nothing here knows of Streamlit."""
