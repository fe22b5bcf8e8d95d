"""Sends what `memory.outbox` has to tell."""
