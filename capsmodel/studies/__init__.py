"""Studies: named sets of runs on the same folds."""
