"""CapsGNN (Xinyi and Chen, ICLR 2019)."""
