"""Checks beside the model, for errors that a rule cannot miss and a neural score can."""
