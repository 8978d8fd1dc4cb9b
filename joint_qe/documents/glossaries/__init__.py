"""Glossaries, from tables and from TBX."""
