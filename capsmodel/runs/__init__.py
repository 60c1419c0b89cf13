"""The run store, its queue and the workers that empty it."""
