"""Committing a site to a branch with git's plumbing, so that the work tree and the index are never touched."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.errors import UserError


def _git(*arguments: str, check: bool = True, **environment: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, env=os.environ | environment)
    except FileNotFoundError:
        raise UserError("publishing needs git, which is not on PATH") from None
    if check and done.returncode:
        raise UserError(f"git {' '.join(arguments[:3])} failed: {' '.join(done.stderr.split())}")
    return done.stdout.strip() if not done.returncode else ""


def check_repository(branch: str) -> None:
    if not _git("rev-parse", "--git-dir", check=False):
        raise UserError(f"{Path.cwd()} is not inside a git repository")
    _git("check-ref-format", "--branch", branch)
    if f"branch refs/heads/{branch}" in _git("worktree", "list", "--porcelain").splitlines():
        raise UserError(f"the branch {branch!r} is checked out, so publishing would change a work tree")


def commit_site(site: Path, branch: str, remote: str, *, push: bool) -> bool:
    """Whether there was anything new to commit."""
    if push and _git("ls-remote", "--heads", "--", remote, branch):
        _git("fetch", "--", remote, f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}")
    local, pushed = (
        _git("rev-parse", "--verify", "--quiet", name, check=False)
        for name in (f"refs/heads/{branch}", f"refs/remotes/{remote}/{branch}")
    )
    # Building on every tip keeps both histories, so the push never has to be forced.
    parents = _git("merge-base", "--independent", local, pushed).split() if local and pushed else [local or pushed]
    parents = list(filter(None, parents))
    for parent in parents:
        if domain := _git("show", f"{parent}:CNAME", check=False):  # GitHub keeps a custom domain in this file
            (site / "CNAME").write_text(f"{domain}\n")
    with TemporaryDirectory() as scratch:
        places = {"GIT_DIR": _git("rev-parse", "--absolute-git-dir"), "GIT_INDEX_FILE": str(Path(scratch, "index"))}
        _git("-C", str(site), "add", "--all", "--force", ".", check=True, GIT_WORK_TREE=str(site), **places)
        tree = _git("write-tree", check=True, **places)
    changed = len(parents) != 1 or _git("rev-parse", f"{parents[0]}^{{tree}}") != tree
    links = [part for parent in parents for part in ("-p", parent)]
    commit = _git("commit-tree", tree, *links, "-m", "Publish the site") if changed else parents[0]
    _git("update-ref", f"refs/heads/{branch}", commit, local)
    if push:
        _git("push", "--", remote, f"refs/heads/{branch}")
    return changed
