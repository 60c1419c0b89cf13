"""The layers that capsule networks are made of."""
