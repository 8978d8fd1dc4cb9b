"""Labelled data sets, and the prepared folder that training reads."""
