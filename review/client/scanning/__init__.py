"""The parts of `corrigenda scan`: what it asks of the record, and what it prints."""
