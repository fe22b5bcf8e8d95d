"""The desk: one page for each kind of item in the queue, all in one frame."""
