"""The Streamlit front end of CapsLens."""
