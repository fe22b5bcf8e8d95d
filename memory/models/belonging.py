"""Which rows are a project's. It is read off the models, so a new table needs no mention here."""

import functools

from django.apps import apps
from django.db.models import Model, Q, QuerySet

from memory.models.numbered import SPAN, Numbered
from memory.models.people import Project


def rows_of(project_id: int) -> list[QuerySet[Model]]:
    """Each table's, with those that are found through another table before that one."""
    paths = {model: path for model in apps.get_models(True) if (path := _path(model))}
    farthest_first = sorted(paths, key=lambda model: len(paths[model]), reverse=True)
    return [
        model._base_manager.filter(_condition(model, paths[model], project_id))
        for model in farthest_first
    ]


@functools.cache
def _path(model: type[Model], passed: tuple[type[Model], ...] = ()) -> tuple[str, ...]:
    """The fields that lead from a row to its project's id. None do for the site's own tables."""
    if getattr(model, "instance_type", model) is Project:  # Or its history.
        return ("id",)
    if any(field.attname == "project_id" for field in model._meta.fields):
        return ("project_id",)
    passed = (*passed, model)
    for field in model._meta.fields:
        parent = field.related_model
        is_owner = isinstance(parent, type) and not field.null and parent not in passed
        if is_owner and (rest := _path(parent, passed)):
            return (field.name, *rest)
    return ()


def _condition(model: type[Model], path: tuple[str, ...], project_id: int) -> Q:
    # A project is one range of a numbered table's ids, which spares a scan and a join.
    span = (project_id * SPAN, (project_id + 1) * SPAN - 1)
    if issubclass(model, Numbered):
        return Q(pk__range=span)
    parent = model._meta.get_field(path[0]).related_model if len(path) > 1 else None
    if isinstance(parent, type) and issubclass(parent, Numbered):
        return Q((f"{path[0]}__pk__range", span))
    return Q(("__".join(path), project_id))
