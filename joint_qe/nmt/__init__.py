"""NMT models as sources of evidence: backends, dropout masks, tracing and the trace cache."""
