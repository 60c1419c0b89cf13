"""Pieces of pages. Each draws itself where it is called."""
