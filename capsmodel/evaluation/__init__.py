"""Metrics, comparisons and published figures."""
