"""The methods that capsule networks are compared with."""
