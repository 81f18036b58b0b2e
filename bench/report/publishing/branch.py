"""Committing a site to a branch. Only a branch that bench made is written to, and only its own files are replaced."""

import json
import shlex
from pathlib import Path

from bench.errors import UserError
from bench.report.output import LOCK, MARKER
from bench.report.publishing.contents import contents, since_withheld
from bench.report.publishing.git import entries, fetch_tip, git, resolve, tree_of_folder

MESSAGE = "Publish the site"  # it is how we know our commits


def check_repository(branch: str) -> None:
    """Refuse early, before a site is built."""
    if not git("rev-parse", "--git-dir", check=False):
        raise UserError(f"{Path.cwd()} is not inside a git repository")
    if git("check-ref-format", "--branch", branch, check=False) != branch or not branch:
        raise UserError(f"{branch!r} cannot be the name of a branch")
    if f"branch refs/heads/{branch}" in git("worktree", "list", "--porcelain").splitlines():
        raise UserError(f"the branch {branch!r} is checked out, so publishing would change a work tree")
    if local := resolve(f"refs/heads/{branch}"):
        _users_entries(local, f"the branch {branch!r}")


class Update:
    """A site that is ready for a branch. No branch has changed yet."""

    def __init__(self, site: Path, branch: str, remote: str, *, fetch: bool) -> None:
        """Without `fetch`, the remote is taken to be as it was last seen."""
        self.branch, self.remote = branch, remote
        self.local = resolve(f"refs/heads/{branch}")  # the branch's tip here, or empty
        self.pushed = fetch_tip(remote, branch) if fetch else resolve(f"refs/remotes/{remote}/{branch}")
        labels = {self.pushed: f"the branch {branch!r} of {remote}", self.local: f"the branch {branch!r}"}
        self.tips = [tip for tip in labels if tip]
        kept = {tip: _users_entries(tip, labels[tip]) for tip in self.tips}
        # Building on every tip keeps both histories, so the push never has to be forced.
        self.parents = git("merge-base", "--independent", *self.tips[::-1]).split() if self.tips else []
        top = entries(tree_of_folder(site))
        top.pop(LOCK, None)
        for parent in self.parents:
            if taken := sorted(kept[parent].keys() & {entry.name for entry in site.iterdir()} - {LOCK}):
                raise UserError(f"{labels[parent]} holds your {taken[0]!r}, and the site needs that name; move it away")
            top |= kept[parent]
        self.tree = git("mktree", "-z", given="".join(f"{about}\t{name}\0" for name, about in top.items()))

    def lost(self) -> list[str]:
        """The tasks and models of the site that it replaces which it lacks."""
        now, lost = contents(self.tree), []
        for earlier in map(contents, self.parents):
            lost += [f"the task {task}" for task in earlier if task not in now]
            lost += [f"{name} on {task}" for task in now for name in earlier.get(task, {}) if name not in now[task]]
        return list(dict.fromkeys(lost))

    def check_unpushed_history(self) -> None:
        """A push sends earlier sites too, and one of them may show what has since been made private."""
        excluded = [f"^{self.pushed}"] if self.pushed else []
        for commit in git("rev-list", self.local, *excluded).split() if self.local else []:
            if private := since_withheld(commit, self.tree):
                raise UserError(
                    f"commit {commit[:8]} of {self.branch!r} was never pushed, and holds {private} that the site now "
                    f"leaves out; set it aside with `git branch -m {self.branch} {self.branch}-old`, and publish again"
                )

    def history_warning(self) -> str:
        """Empty unless the site that it replaces, here or at the remote, shows something that may now be private."""
        if not (private := next(filter(None, (since_withheld(tip, self.tree) for tip in self.tips)), None)):
            return ""
        steps = [["git", "push", self.remote, "--delete", self.branch]] if self.pushed else []
        steps.append(["git", "branch", "-m", self.branch, f"{self.branch}-old"])
        return (
            f"The history of {self.branch} still holds {private}, which the site now leaves out. To remove it, run\n  "
            + "\n  ".join(map(shlex.join, steps))
            + f"\nand publish again. Files of your own, such as a CNAME, stay on {self.branch}-old; never push that."
        )

    def commit(self) -> bool:
        """Whether there was anything new to commit."""
        changed = len(self.parents) != 1 or resolve(f"{self.parents[0]}^{{tree}}") != self.tree
        links = [part for parent in self.parents for part in ("-p", parent)]
        commit = git("commit-tree", self.tree, *links, "-m", MESSAGE) if changed else self.parents[0]
        git("update-ref", f"refs/heads/{self.branch}", commit, self.local)
        return changed

    def push(self) -> None:
        git("push", "--no-follow-tags", "--", self.remote, f"refs/heads/{self.branch}:refs/heads/{self.branch}")


def _users_entries(tip: str, label: str) -> dict[str, str]:
    """What the user has put beside the site, such as a CNAME. Refuses a branch on which something could be lost."""
    top = entries(tip)
    our_commits = git("rev-list", "--topo-order", f"--grep=^{MESSAGE}$", tip).split()
    if MARKER not in top or not our_commits or not resolve(f"{our_commits[0]}:{MARKER}"):
        raise UserError(f"bench did not make {label}, and publishing would replace its files; choose another --branch")
    listed = json.loads(git("cat-file", "blob", f"{our_commits[0]}:{MARKER}"))
    ours = {MARKER, *(path.partition("/")[0] for path in listed)}
    for path in git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", our_commits[0], tip).split("\0"):
        if path.partition("/")[0] in ours:
            raise UserError(f"{label} holds your {path!r} in a folder that bench replaces; move it to one of your own")
    return {name: about for name, about in top.items() if name not in ours}
