"""Stored vectors, and pgvector's indexes over them."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import DatabaseError, IntegrityError

from memory.search.meaning.model import Model, Unavailable
from memory.search.shelves import Shelf
from memory.search.sql import by_slot, lines, run

# As many as pgvector's index gives without a session setting.
NEAREST = 40
INDEX_PREFIX = "search_near_"
INSUFFICIENT_PRIVILEGE = "42501"

# The model of this process, once it and the database are both ready.
model_in_use: Model | None = None


@dataclass(frozen=True)
class Space:
    """The vectors that one index covers.

    An approximate index's answers depend on all that it holds. So each project has its own, and
    another for its pending proposals.
    """

    model: Model
    project_id: int
    pending: bool

    @property
    def index(self) -> str:
        kind = "pending" if self.pending else "entries"
        return f"{INDEX_PREFIX}{self.model.fingerprint:x}_{self.project_id:d}_{kind}"

    @property
    def condition(self) -> str:
        side = "<" if self.pending else ">="
        return (
            f"project_id = {self.project_id:d} AND slot {side} 0 "
            f"AND model = {self.model.fingerprint:d} AND vector IS NOT NULL"
        )


class Probe:
    """A text's vector, to compare with those of a project. Closeness is the cosine."""

    def __init__(self, model: Model, project_id: int, vector: list[float]) -> None:
        self._model = model
        self._project_id = project_id
        self._values = {"project": project_id, "vector": _literal(vector)}
        self._distance = f"{_as_vector(model)} <#> %(vector)s::vector"

    def nearest(self, shelves: Collection[Shelf]) -> dict[int, float]:
        """By slot. Current and retired entries share an index, so the caller sorts them out."""
        found: dict[int, float] = {}
        for pending in {shelf == Shelf.PENDING for shelf in shelves}:
            space = Space(self._model, self._project_id, pending)
            found.update(
                run(
                    f"""SELECT slot, -({self._distance}) FROM search_embedding
                        WHERE {space.condition} ORDER BY {self._distance} LIMIT {NEAREST}""",
                    self._values,
                )
            )
        return found

    def closeness(self, slots: list[int]) -> dict[int, float]:
        """By slot, for those that have a vector."""
        return dict(
            run(
                f"""SELECT slot, -({self._distance}) FROM {by_slot("search_embedding")}
                    WHERE model = {self._model.fingerprint:d} AND vector IS NOT NULL""",
                {**self._values, "slots": lines(slots)},
            )
        )


def probe_for(project_id: int, text: str) -> Probe | None:
    """None where search by meaning is off, or the model cannot read the text."""
    model = model_in_use
    vector = model.embed(text) if model else None
    return Probe(model, project_id, vector) if model and vector else None


def install_extension() -> None:
    if not run("SELECT name FROM pg_available_extensions WHERE name = 'vector'"):
        raise Unavailable(
            "This PostgreSQL does not have pgvector. Install it there, or start a new private "
            "database with CORRIGENDA_POSTGRES=conda-forge."
        )
    try:
        run("CREATE EXTENSION IF NOT EXISTS vector")
    except IntegrityError:
        pass  # Another worker has just done it.
    except DatabaseError as error:
        if getattr(error.__cause__, "sqlstate", None) != INSUFFICIENT_PRIVILEGE:
            raise
        raise Unavailable("A superuser must run CREATE EXTENSION vector in the database.") from None


def unembedded(model: Model, limit: int) -> list[tuple[int, int, str]]:
    """Project, slot and text of some documents that this model has not read."""
    # Two ranges, as an index cannot answer `<>`.
    half = "(SELECT project_id, slot, text FROM search_embedding WHERE model {} %(model)s"
    half += " ORDER BY model LIMIT %(limit)s)"
    return run(
        f"{half.format('<')} UNION ALL {half.format('>')} LIMIT %(limit)s",
        {"model": model.fingerprint, "limit": limit},
    )


def store(model: Model, project_id: int, slot: int, text: str, vector: list[float] | None) -> bool:
    """Fill in a row, unless a writer has erased or changed it since, or is doing so now."""
    return bool(
        run(
            """UPDATE search_embedding SET model = %(model)s, vector = %(vector)s::vector::real[]
               WHERE ctid = (
                   SELECT ctid FROM search_embedding
                   WHERE project_id = %(project)s AND slot = %(slot)s AND text = %(text)s
                   FOR UPDATE SKIP LOCKED
               ) RETURNING slot""",
            {
                "model": model.fingerprint,
                "vector": _literal(vector) if vector else None,
                "project": project_id,
                "slot": slot,
                "text": text,
            },
        )
    )


def projects() -> set[int]:
    return {project_id for (project_id,) in run("SELECT DISTINCT project_id FROM search_embedding")}


def build_indexes(model: Model, project_ids: Collection[int]) -> None:
    """Make those that are missing, and drop other models' and any whose build was cut off."""
    ours = f"{INDEX_PREFIX}{model.fingerprint:x}_"
    present = set()
    for name, is_valid in run(
        """SELECT relname::text, indisvalid FROM pg_index JOIN pg_class ON oid = indexrelid
           WHERE indrelid = 'search_embedding'::regclass AND starts_with(relname, %(prefix)s)""",
        {"prefix": INDEX_PREFIX},
    ):
        if is_valid and name.startswith(ours):
            present.add(name)
        else:
            run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")
    for space in (Space(model, id_, pending) for id_ in project_ids for pending in (False, True)):
        if space.index not in present:
            run(
                f"""CREATE INDEX CONCURRENTLY {space.index} ON search_embedding
                    USING hnsw (({_as_vector(model)}) vector_ip_ops) WHERE {space.condition}"""
            )


def drop_indexes(project_id: int) -> None:
    """Those of a deleted project. Call it outside any transaction."""
    for (name,) in run(
        "SELECT indexname::text FROM pg_indexes WHERE tablename = 'search_embedding' "
        "AND indexname ~ %(names)s",
        {"names": f"^{INDEX_PREFIX}[^_]+_{project_id:d}_"},
    ):
        run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")


def refresh_statistics() -> None:
    """Until the planner knows how many vectors there are, it may compare them one by one."""
    run("ANALYZE (SKIP_LOCKED) search_embedding")


def _as_vector(model: Model) -> str:
    return f"vector::vector({model.dimensions:d})"


def _literal(vector: list[float]) -> str:
    return f"[{','.join(['%.5f'] * len(vector))}]" % tuple(vector)
