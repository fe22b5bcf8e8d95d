"""An entry: writing one, reading it, checking it, and proposing to change it."""
