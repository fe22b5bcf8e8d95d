"""The stored chain: its events, appending them, and what they mean for the tables."""

from memory.ledger import events  # Importing it registers the types.
