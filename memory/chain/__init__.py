"""Envelopes, checkpoints and exported ledgers, and how each is checked. Needs no Django."""
