"""What an assistant must follow where it works: asked for, or handed over by a hook."""
