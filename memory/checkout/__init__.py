"""A git repository, as the commands that run in a checkout read it."""

from memory.checkout.git import Change, Commit, GitFailed, Repository

__all__ = ["Change", "Commit", "GitFailed", "Repository"]
