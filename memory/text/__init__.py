"""What can be said of texts alone: sameness, cleaning, differences and globs. Needs no Django."""
