"""Where a repository, its commits and its pull requests are on the web."""

import re

from memory.checkout import Repository

# https://user:secret@host/owner/name.git, ssh://git@host:22/owner/name or git@host:owner/name
_REMOTE = re.compile(
    r"(?P<scheme>https?)://(?:[^/]*@)?(?P<site>[\w.:-]+)/(?P<place>[\w.~%/-]+)"
    r"|(?:ssh://|git://)?(?:[\w.-]+@)?(?P<host>[\w-]+\.[\w.-]+)(?::\d+/|[:/])(?P<path>[\w.~%/-]+)",
    re.ASCII,
)
_PULL_REQUEST = re.compile(r"\AMerge pull request #(\d+)|\A.*\(#(\d+)\)$", re.M)
_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d+)$", re.M)


def address_of(repository: Repository) -> str:
    """Never with the credentials that a remote's address may hold."""
    remote = repository.text("config", "--get", "remote.origin.url", fine=(0, 1))
    if not (found := _REMOTE.fullmatch(remote)):
        return ""
    path = (found["place"] or found["path"]).strip("/").removesuffix(".git")
    return f"{found['scheme'] or 'https'}://{found['site'] or found['host']}/{path}"


def url_of(address: str, commit: str, message: str = "") -> str:
    """The pull request that `message` names, or else the commit."""
    if not address:
        return ""
    if request := _MERGE_REQUEST.search(message):
        return f"{address}/-/merge_requests/{request[1]}"
    site = address.split("/")[2]
    if "gitlab" in site:
        return f"{address}/-/commit/{commit}"
    if "bitbucket" in site:
        return f"{address}/commits/{commit}"
    if request := _PULL_REQUEST.search(message):
        return f"{address}/pull/{request[1] or request[2]}"
    return f"{address}/commit/{commit}"
