"""Looking back: archived lines, lineages, and the record as it stood."""
