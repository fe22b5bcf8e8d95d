"""The stored chain: its events, appending them, and what they mean for the tables."""
