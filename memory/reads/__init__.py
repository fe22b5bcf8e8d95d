"""Reading the record. Whatever is served as current goes through `reading.Read`."""
