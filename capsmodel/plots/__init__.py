"""Drawings and charts from data, for pages and notebooks alike."""
