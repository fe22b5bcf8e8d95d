"""Writing the client's own files."""

import tempfile
from pathlib import Path


def replace_file(file: Path, text: str, mode: int = 0o600) -> None:
    """Whole or not at all. A temporary file is readable by its owner alone from the start."""
    with tempfile.NamedTemporaryFile("wb", dir=file.parent, delete=False) as new:
        new.write(text.encode())
    Path(new.name).chmod(mode)
    Path(new.name).replace(file)
