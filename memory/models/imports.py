"""What each source said when it was last imported."""
