"""Trained models as objects: the `Predictor`, and the scikit-learn estimators over it.

This file imports nothing, so that a page which only predicts does not wait for scikit-learn.
"""
