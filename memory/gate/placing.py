"""Which file of a connected repository a new entry is to be written to."""

from dataclasses import replace

from memory.errors import Invalid
from memory.formats.context.places import folder_of
from memory.models import Entry, Project, State
from memory.models.content import Draft, Place
from memory.models.imports import ImportedLine, ImportedSource
from memory.text.cleaning import clean_line
from memory.text.contexts import CONTEXT_SEPARATOR

MOST_NAMED = 10


def writable_files(project: Project) -> dict[str, Place]:
    """Each by its path, or as `SOURCE:path` where several repositories have that path."""
    sources = ImportedSource.objects.filter(project=project).order_by("name")
    places = [
        Place(file, "", name)
        for name, files in sources.values_list("name", "files")
        for file in files
    ]
    paths = [place.file for place in places]
    return {p.file if paths.count(p.file) == 1 else f"{p.source}:{p.file}": p for p in places}


def placed(project: Project, draft: Draft) -> Draft:
    """With the source of its file. Unless it names a context, it gets its neighbours'."""
    if draft.place is None:
        return draft
    file = clean_line(draft.place.file, "file", required=True).removeprefix("./")
    known = writable_files(project)
    if file not in known:
        some = ", ".join(list(known)[:MOST_NAMED])
        hint = f"Choose one of {some}." if known else "Connect the repository first."
        raise Invalid(f"{file} is no context file of a connected repository. {hint}", field="file")
    place = known[file]._replace(heading=clean_line(draft.place.heading, "heading").strip("# "))
    return replace(draft, place=place, context=draft.context or _context(project, place))


def _context(project: Project, place: Place) -> str:
    lines = ImportedLine.objects.filter(
        source__project=project, source__name=place.source, file=place.file
    )
    numbers = [entry for entry in lines.values_list("entry", flat=True) if entry]
    neighbours = Entry.objects.numbered(project, numbers).filter(state=State.CURRENT)
    end = f"{CONTEXT_SEPARATOR}{place.heading}".casefold()
    for context in neighbours.order_by("-pk").values_list("context", flat=True):
        if f"{CONTEXT_SEPARATOR}{context}".casefold().endswith(end):
            return context
    return CONTEXT_SEPARATOR.join(filter(None, (folder_of(place.file), place.heading)))
