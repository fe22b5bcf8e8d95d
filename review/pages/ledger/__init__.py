"""The ledger, its keys, and erasure."""
