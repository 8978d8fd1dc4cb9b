"""Placeholders, which software fills in. Each syntax has a file, and `table.py` lists them."""
