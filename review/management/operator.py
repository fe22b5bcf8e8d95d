from memory.errors import NotFound
from memory.models import Project
from memory.permissions import Caller


def operator_of(slug: str) -> Caller:
    """Whoever has the shell acts as the project itself."""
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        raise NotFound(f"There is no project “{slug}”.")
    return Caller.system(project)
