"""The upload form. Between preview and import the file travels in the page, not on the server."""

import base64
import hashlib
import zlib
from typing import Any

from django import forms
from django.conf import settings

from memory.actions.import_source import default_name
from memory.formats import files, readers
from memory.formats.choices import Choices
from memory.formats.records import File
from memory.limits import LIMITS
from memory.text.globs import listed
from review.web.forms import Form, FreeText

_LABELS = {
    "context": "Context file or Cursor rules",
    "adr": "Decision records",
    "csv": "CSV",
    "tsv": "TSV",
    "xlsx": "Excel workbook",
    "jsonl": "JSON Lines",
    "mcp-memory": "MCP memory server",
}
FORMATS = [("", "Detect it"), *((name, _LABELS.get(name, name)) for name in readers.FORMATS)]
DATE_ORDERS = [("", "Detect it"), ("dmy", "3 April"), ("mdy", "March 4")]
READING_OPTIONS = ("format", "date_order", "encoding", "include", "exclude")
OPTIONS = ("name", "format", "date_order", "encoding", "afresh", "adopt", "force")


class Several(forms.Field):
    """All that is sent under one name, from any number of controls."""

    widget: Any = forms.SelectMultiple

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)


class ImportForm(Form):
    file = forms.FileField(
        label="File or zip",
        required=False,
        allow_empty_file=True,
        help_text="AGENTS.md, CLAUDE.md or Cursor rules; a zip of decision records or of a "
        "repository; a spreadsheet; or an export of mem0 or the MCP memory server.",
    )
    name = FreeText(
        label="Source name",
        placeholder="The file's name",
        help_text="Use the same name next time, and only what changed is proposed.",
    )
    adopt = forms.BooleanField(
        label="Adopt it: enter the records as the source states them",
        required=False,
        help_text="They skip the queue, and keep their dates and statuses. For a first import.",
    )
    force = forms.BooleanField(label="It is the same source: import it anyway", required=False)
    format = forms.ChoiceField(choices=FORMATS, required=False)
    date_order = forms.ChoiceField(label="03/04 means", choices=DATE_ORDERS, required=False)
    encoding = FreeText(placeholder="Detect it", help_text="Such as cp1250.", strip=True)
    status, column = Several(), Several()
    sheet = FreeText()
    include = Several(label="Also read", help_text="Paths or patterns, such as docs/guides/.")
    exclude = Several(label="Leave out", help_text="Separate several with commas.")
    afresh = forms.BooleanField(
        label="Forget what was chosen for this source before", required=False
    )
    kept = forms.CharField(required=False)
    kept_name = forms.CharField(required=False)
    previewed = forms.CharField(required=False)
    withdraws_up_to = forms.IntegerField(required=False)

    upload: File | None = None
    # Their controls are drawn from what the file holds, so their errors go to the top.
    aliases = dict.fromkeys(("status", "column", "sheet"), "__all__")

    def __init__(self, *args: Any, can_adopt: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["name"].widget.attrs["list"] = "sources"
        self.can_adopt = can_adopt

    def clean(self) -> None:
        given = self.cleaned_data
        if chosen := given.get("file"):
            self.upload = File(chosen.name, chosen.read(LIMITS.import_bytes + 1))
        elif (data := _unpack(given.get("kept", ""))) and given.get("kept_name"):
            self.upload = File(given["kept_name"], data)
        elif "file" not in self.errors:
            self.add_error("file", "Choose a file to import.")

    def read(self) -> list[File]:
        assert self.upload
        return files.from_upload(self.upload.path, self.upload.data)

    @property
    def options(self) -> dict[str, Any]:
        assert self.upload
        options = {name: self.cleaned_data[name] for name in OPTIONS}
        name = options["name"].strip()
        return options | {"name": name or default_name(self.upload.path), "choices": self.choices}

    @property
    def choices(self) -> Choices:
        given = self.cleaned_data
        return Choices.parse(
            status=given["status"],
            sheet=given["sheet"],
            column=given["column"],
            include=self.patterns("include"),
            exclude=self.patterns("exclude"),
        )

    def patterns(self, name: str) -> list[str]:
        return sorted({pattern for text in self[name].value() or () for pattern in listed(text)})

    @property
    def digest(self) -> str:
        """Stands for the file and the options, so that only what was previewed is imported."""
        assert self.upload
        options = self.options | {"choices": sorted(self.choices.as_options())}
        return hashlib.sha256(ascii(options).encode() + self.upload.data).hexdigest()

    def packed(self) -> str:
        """Empty for a file too large to travel in a form field. That one is chosen again."""
        packed = base64.urlsafe_b64encode(zlib.compress(self.upload.data)) if self.upload else b""
        return packed.decode() if 2 * len(packed) < settings.DATA_UPLOAD_MAX_MEMORY_SIZE else ""

    @property
    def offers_force(self) -> bool:
        return bool(self["force"].errors or self["force"].value())

    @property
    def typed_patterns(self) -> list[tuple[forms.BoundField, str]]:
        return [(self[name], ", ".join(self.patterns(name))) for name in ("include", "exclude")]

    def given(self, name: str) -> list[str]:
        sent = self[name].value() or []
        return list(filter(None, [sent] if isinstance(sent, str) else sent))

    @property
    def shows_reading_options(self) -> bool:
        return any(self[name].errors or any(self[name].value() or ()) for name in READING_OPTIONS)


def _unpack(packed: str) -> bytes:
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.urlsafe_b64decode(packed), LIMITS.import_bytes + 1)
    except (ValueError, zlib.error):
        return b""
    return data if unpacker.eof else b""
