"""Files that a team might have imported: one of each kind, and real ones where they are at hand."""

import json
import shutil
from pathlib import Path

import openpyxl

from tests.support.shared import SHARED_DATA

RULES = """\
# Orchard

## Picking

- Pick plums 90 days after bloom.
- Run `make weigh` before a crate leaves:
  - small crates hold 5 kg;
  - large crates hold 12 kg.
- The gate code is on the shed door.

Never stack more than **four** crates. See [the guide](docs/stacking.md).

## Shipping

| Day | Carrier |
| --- | --- |
| Monday | Northern Freight |
| Friday | Our own van |

```sh
make labels
```
"""
CELLAR = """\
=== cellar rules ===

Every barrel must have:
- a date
- a bung

**2. Rack the cider** :

- Leave the lees behind.
- Taste with `sip -s`
- Taste with `sip -S`

See the [style guide](docs/style.md).
"""
DECISION = """\
# {0}. Store plums at {1} degrees

Date: 2024-0{0}-04

## Status

{2}

## Decision

We will keep the cold room at {1} degrees.
"""
TABLE = """\
id,statement,status,date,replaces,derived_from,subject,ends
1,Invoices go out on the first.,superseded,2024-03-03,,,,
2,Invoices go out on the fifth.,accepted,2024-04-28,1,,invoicing,date: 2999-01-01
3,Reminders follow ten days later.,accepted,2024-05-02,,2,,the terms change
4,Invoices are sent by fax.,rejected,2024-05-03,,,,
5,Invoices are paid in advance.,proposed,2024-05-04,,,,
"""
FRENCH = "- Les pêches sont cueillies à l'aube, dès que la rosée a séché.\r\n- Un été très sec.\r\n"
RUSSIAN = "- Сливы собирают рано утром, пока не стало жарко.\n- Ящики хранят в холодном сарае.\n"
ENTITY = {"type": "entity", "name": "van", "entityType": "tool", "observations": ["Takes diesel"]}
MEMORIES = {"results": [{"id": "m1", "memory": "The market opens at six", "user_id": "ben"}]}

FILES = {
    "AGENTS.md": RULES,
    "repository/CLAUDE.md": "- Prune in winter.\n\n@docs/tools.md\n",
    "repository/docs/tools.md": "- Oil the shears after use.\n",
    "repository/press/AGENTS.md": "1. Rinse the press daily.\n2. 果汁要冷藏。\n",
    "repository/.cursor/rules/jam.mdc": "---\nglobs: jam/**/*.{py,md}, jars/*\n---\n- Boil jars.\n",
    "decisions/0001-cool.md": DECISION.format(1, 4, "Superseded by [2](0002-cold.md)"),
    "decisions/0002-cold.md": DECISION.format(2, 1, "Accepted"),
    "decisions/0003-ice.md": DECISION.format(3, 0, "Proposed"),
    "decisions/0004-bees.rst": "Keep bees\n=========\n\nStatus\n------\n\nAccepted\n",
    "invoices.csv": TABLE,
    "rows.tsv": "statement\ttags\nRow 1 is damsons.\ttrees, north\nRow 2 is greengages.\t\n",
    "water.jsonl": json.dumps({"id": "w", "statement": "Water at dusk.", "tags": ["water"]}),
    "mem0.json": json.dumps(MEMORIES),
    "graph.jsonl": json.dumps(ENTITY),
    "windows.md": FRENCH.encode("cp1252"),
    "cyrillic.md": RUSSIAN.encode("cp1251"),
    "notepad.md": "- Ladders are checked in März.\r\n".encode("utf-16"),
    # Later releases read these differently.
    "short.md": "- Señor Muñoz signs.\n- Prix: 5 €\n".encode("cp1252"),
    "cellar/AGENTS.md": CELLAR,
    "cellar/CLAUDE.local.md": "- I like my cider dry.\n",
    "cellar/docs/agent.md": "The agent sells our cider abroad.\n",
    "cellar/docs/style.md": "- Labels are green.\n",
    "cellar/.claude/rules/vats.md": '---\npaths:\n  - "vats/**"  # steel\n---\n- Scrub vats.\n',
    "CLAUDE.md": "- Turn the bottles weekly.\n\n@cellar/docs/style.md\n",
    "notes/0001-oak.md": "# Use oak {#oak}\n\nStatus: accepted\n",
    "notes/0002-tin.md": "# Use tin\n\nStatus: accepted\nSupersedes (partial): ADR-1\n",
    "notes/3-cork/README.md": "# Use cork\n\n## Summary\n\nIt breathes.\n",
    "notes/3-cork/kep.yaml": "status: implemented\n",
    "titles.csv": "Title,Description\nGraft in March,The sap is rising then.\n",
    "hosted.json": json.dumps([{"id": "h", "memory": "Likes perry", "userId": "mira"}]),
    "to-zip/AGENTS.md": "- Net the cherries in May.\n",
}


def invented(folder: Path) -> list[Path]:
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    shutil.make_archive(str(folder / "cherries"), "zip", folder / "to-zip")
    shutil.rmtree(folder / "to-zip")
    workbook = openpyxl.Workbook()
    for row in (["Decision", "State"], ["Pickers are paid weekly.", "approved"]):
        workbook.active.append(row)
    workbook.save(folder / "wages.xlsx")
    return sorted(folder.iterdir())


def real(folder: Path) -> list[Path]:
    """Public repositories' context files, under the names they have there, and decision records."""
    names = {
        "agents.sample.md": "AGENTS.md",
        "claude.sample.md": "CLAUDE.md",
        "cursor-rules": ".cursor/rules",
    }
    repositories = []
    for sample in sorted(SHARED_DATA.glob("context/*/")):
        copy = shutil.copytree(sample, folder / sample.name, ignore=shutil.ignore_patterns("edits"))
        for path in [path for path in copy.rglob("*") if path.name in names]:
            (path.parent / names[path.name]).parent.mkdir(exist_ok=True)
            path.rename(path.parent / names[path.name])
        repositories.append(copy)
    return repositories + sorted(SHARED_DATA.glob("adr/*/records"))
