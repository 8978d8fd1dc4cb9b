"""Ways to run the XLM-R half."""
