"""Reading and writing files. Needs no Django, so a client in a checkout can use it."""
