"""The capsule models and their scalar twins."""
