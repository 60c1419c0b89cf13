"""The queue, its worker, and the places where folds are fitted. No other package knows of processes."""
