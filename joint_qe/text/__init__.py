"""Words, subwords, language tags and alignment."""
