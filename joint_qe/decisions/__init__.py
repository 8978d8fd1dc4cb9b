"""What to do with scores: calibrating, filtering and reranking."""
