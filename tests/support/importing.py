"""Short ways to import text, and to see what came of it."""

from memory.actions.import_source import import_source
from memory.formats.records import File
from memory.models import Check, Entry, Head
from tests.support.acts import pending


def bring(caller, text, name="AGENTS.md", **options):
    return import_source(caller, [File(name, text.encode())], name=name, **options)


def outcomes(report):
    return [row.outcome for row in report.rows]


def asked(project):
    """Each pending proposal as (kind, what it would retire, what it would say)."""
    said = dict(Entry.objects.of(project).values_list("number", "statement"))
    return [(p.kind, [said[n] for n in p.replaces], p.statement) for p in pending(project)]


def divergences(project):
    checks = Check.objects.of(project).filter(is_open=True).order_by("pk")
    return [(check.outcome, check.entry.statement) for check in checks]


def head(project):
    return Head.objects.get(project=project).seq


def bring_folder(caller, texts, name="repo", **options):
    files = [File(path, text.encode()) for path, text in texts.items()]
    return import_source(caller, files, name=name, **options)
