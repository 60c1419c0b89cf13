"""Graphs, datasets, folds and the readers that make them."""
