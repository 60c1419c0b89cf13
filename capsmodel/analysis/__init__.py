"""Questions asked of stored runs."""
