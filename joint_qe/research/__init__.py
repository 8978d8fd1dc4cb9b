"""The classical baselines, and ablations."""
