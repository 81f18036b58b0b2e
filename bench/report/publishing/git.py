"""The little of git's plumbing that publishing needs. None of it touches the work tree or the index."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.errors import UserError, failing


def git(*arguments: str, check: bool = True, given: str | None = None, env: dict[str, str] | None = None) -> str:
    """What the command prints. Without `check`, one that fails gives an empty string."""
    with failing("publishing needs git, which is not on PATH", FileNotFoundError):
        done = subprocess.run(
            ["git", *arguments],
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",  # a file's name can be any bytes
            env=os.environ | (env or {}),
        )
    if check and done.returncode:
        raise UserError(f"git {arguments[0]} failed: {' '.join(done.stderr.split())}")
    return "" if done.returncode else done.stdout.strip()


def resolve(name: str) -> str:
    """The hash that a name stands for, or an empty string."""
    return git("rev-parse", "--verify", "--quiet", name, check=False)


def fetch_tip(remote: str, branch: str) -> str:
    """The branch's last commit at a remote, which may be a name, a URL or a path. Empty if it has no such branch."""
    wanted = f"refs/heads/{branch}"
    for line in git("ls-remote", "--", remote, wanted).splitlines():
        commit, name = line.split("\t")
        if name == wanted:
            git("fetch", "--no-tags", "--", remote, wanted)
            return commit
    return ""


def entries(tree: str) -> dict[str, str]:
    """Its top level: for each name, "mode type hash"."""
    lines = filter(None, git("ls-tree", "--full-tree", "-z", tree).split("\0"))
    return {name: about for about, name in (line.split("\t", 1) for line in lines)}


def tree_of_folder(folder: Path) -> str:
    with TemporaryDirectory() as scratch:
        places = {
            "GIT_DIR": git("rev-parse", "--absolute-git-dir"),
            "GIT_INDEX_FILE": str(Path(scratch, "index")),
            "GIT_WORK_TREE": str(folder),
        }
        git("add", "--all", "--force", ":/", env=places)
        return git("write-tree", env=places)
