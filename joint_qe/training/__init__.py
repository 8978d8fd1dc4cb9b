"""Labelled data, and making one model folder from another."""
