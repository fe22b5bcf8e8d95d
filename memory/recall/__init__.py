"""Reading the record. Whatever is served as current goes through `release.Release`."""
