"""Documents of rows, which stream: plain text, CSV, TSV and JSON."""
