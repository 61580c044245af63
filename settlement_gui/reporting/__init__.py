"""The content of a report, and its xlsx and PDF writers."""
