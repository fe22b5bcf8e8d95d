"""The commands that run in a checkout. They need a server, and no Django, database or home."""
