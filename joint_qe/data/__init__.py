"""Files, words and batches."""
