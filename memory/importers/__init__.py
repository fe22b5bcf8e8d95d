"""Bringing other files into the record: one reader per format, and one reconciler."""
