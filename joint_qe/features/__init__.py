"""Features of a trace, and their scaler."""
