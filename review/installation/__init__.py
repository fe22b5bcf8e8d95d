"""The home folder, secrets, the private database, backups and server processes."""
