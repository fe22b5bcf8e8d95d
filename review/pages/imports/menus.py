"""The preview's menus. An option's value is what one would type after `--status` or `--column`."""

from typing import NamedTuple

from memory.actions.importing.report import Report
from memory.formats.choices import OUTCOMES
from memory.formats.records import Layout
from memory.formats.tables.columns import FIELDS
from memory.text.plurals import counted
from review.pages.imports.forms import ImportForm

WORDS_SHOWN = 30


class Menu(NamedTuple):
    name: str
    label: str
    # Each value with its text. The first leaves things as they are.
    options: list[tuple[str, str]]
    chosen: list[str]


class MenuGroup(NamedTuple):
    title: str
    menus: list[Menu]
    is_open: bool


def sections(form: ImportForm, report: Report | None, layout: Layout | None) -> list[MenuGroup]:
    found = []
    if report and report.status_words:
        menus = [_status(form, report, word) for word in _unknown_first(report)[:WORDS_SHOWN]]
        is_open = bool(report.unknown_statuses or any(form.given("status")))
        found.append(MenuGroup("What each status means", menus, is_open))
    if layout:
        menus = [_sheet(form, layout)] * (len(layout.sheets) > 1)
        menus += [_column(form, layout, name) for name in FIELDS if layout.header]
        is_open = not report or any(form.given("column")) or any(form.given("sheet"))
        found.append(MenuGroup("Sheet and columns" if layout.sheets else "Columns", menus, is_open))
    return found


def undrawn(form: ImportForm, drawn: list[MenuGroup]) -> list[tuple[str, str]]:
    """After a refusal there may be no menu for what was chosen, and it must not be lost."""
    shown = {menu.name for section in drawn for menu in section.menus}
    names = (name for name in ("status", "sheet", "column") if name not in shown)
    return [(name, value) for name in names for value in form.given(name)]


def _unknown_first(report: Report) -> list[str]:
    return list(report.unknown_statuses | dict(report.status_words.most_common()))


def _status(form: ImportForm, report: Report, word: str) -> Menu:
    label = (
        f"{f'“{word}”' if word else 'No status'}, {counted(report.status_words[word], 'record')}"
    )
    now = report.meaning_of(word)
    options = [(f"{word}={outcome}", outcome) for outcome in OUTCOMES]
    first = ("", f"as read: {now}" if now else "not known: it waits")
    return Menu("status", label, [first, *options], form.given("status"))


def _sheet(form: ImportForm, layout: Layout) -> Menu:
    first = ("", f"as read: {layout.sheet}" if layout.sheet else "choose one")
    options = [(name, name) for name in layout.sheets]
    return Menu("sheet", "Sheet", [first, *options], form.given("sheet"))


def _column(form: ImportForm, layout: Layout, name: str) -> Menu:
    now = layout.columns.get(name)
    options = [(f"{name}={header}", header) for header in layout.header[:200] if header]
    options = [("", f"as read: {now}" if now else "none"), *options]
    options += [(f"{name}=", "none")] * (
        name != "statement" and (bool(now) or f"{name}=" in form.given("column"))
    )
    return Menu("column", name.replace("_", " ").capitalize(), options, form.given("column"))
