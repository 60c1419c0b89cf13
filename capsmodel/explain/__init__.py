"""What a trained capsule model saw, and why it answered as it did."""
