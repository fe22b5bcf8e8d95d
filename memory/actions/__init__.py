"""One file per act. Each locks the project, re-reads, checks, and emits its events."""
