"""Capsule networks on graphs: data, models, baselines, runs and explanations."""
