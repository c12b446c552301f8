"""Static, self-contained HTML from executed notebooks and stored results."""
