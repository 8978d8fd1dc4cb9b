"""What verdicts are written as, other than a copy of the input."""
