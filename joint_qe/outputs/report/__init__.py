"""Estimates for people to read: in a terminal, and as an HTML page."""
