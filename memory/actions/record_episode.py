from memory.models import Episode
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.admitting import keep_episode


def record_episode(caller: Caller, title: str, text: str) -> Episode:
    """Keep raw evidence word for word, for entries to cite."""
    with acting(caller, Right.WRITE) as act:
        return Episode.objects.find(act.project, keep_episode(act, title, text))
