"""Cached reads of the workspace. What they return is shared between visitors, and must not be changed."""
