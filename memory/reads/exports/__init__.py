"""The record, its history and its ledger, as files."""
