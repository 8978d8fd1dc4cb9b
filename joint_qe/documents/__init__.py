"""Users' files as documents, which give units to check and take the verdicts back."""
