"""A repository and its record: what each tells the other. No Django, so the client shares it."""
