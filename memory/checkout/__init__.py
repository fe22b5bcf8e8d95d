"""A git repository, as the commands that run in a checkout read it."""

from memory.checkout.git import FileChange, GitCommit, GitFailed, Repository

__all__ = ["FileChange", "GitCommit", "GitFailed", "Repository"]
