"""The pages that look back: history, lineages, traces, receipts and health."""
