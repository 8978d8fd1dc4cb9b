"""The NMT families that a view can run."""
