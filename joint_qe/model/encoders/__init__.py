"""Families of pretrained encoders: one a file, and one table."""
