"""A form that arrives twice acts once, and both arrivals get the same reply."""

# The hidden field that tells one showing of a form from every other.
FIELD = "submission"
