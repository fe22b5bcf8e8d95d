from django.utils.http import content_disposition_header


def saved_as(name: str) -> dict[str, str]:
    """The headers that make a browser save a response as a file."""
    return {"Content-Disposition": str(content_disposition_header(True, name))}
