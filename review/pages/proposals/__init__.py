"""Reading and deciding proposals, singly and in batches."""
