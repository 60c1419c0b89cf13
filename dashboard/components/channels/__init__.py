"""The tabs of the Channels page."""
