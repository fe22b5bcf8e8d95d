"""The one reconciler: from the records that a reader yields to what the project should do."""
