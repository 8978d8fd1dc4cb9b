"""Reading bytes and lines, and writing so that a failure loses nothing."""
