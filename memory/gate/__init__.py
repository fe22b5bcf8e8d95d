"""The write gate: what may enter the record, and what a reviewer must be shown first."""
