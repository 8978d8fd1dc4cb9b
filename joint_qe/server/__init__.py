"""The HTTP service. It needs the `server` extra."""
