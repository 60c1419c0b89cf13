"""A capsule network and a kernel model, averaged."""
