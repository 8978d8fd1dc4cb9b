"""`joint-qe ablate`: which runs there are, carrying one out, and their table."""
