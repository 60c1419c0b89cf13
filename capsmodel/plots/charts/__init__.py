"""Pure functions from data to a Plotly figure."""
