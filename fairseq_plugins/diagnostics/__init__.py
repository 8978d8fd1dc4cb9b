"""Checks and measurements on random weights of real sizes, with no downloads."""
