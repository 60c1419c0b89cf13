"""What a model's answers rest on across a dataset: candidate patterns, their places, and the evidence for each."""
