"""What a site in git shows, and what another one shows besides."""

from functools import partial

from bench.data.task_settings import BUILT_IN_TASKS
from bench.report.pages.explorer import INDEX, drawn_structures
from bench.report.publishing.git import entries, git, resolve
from bench.results.numbering import PREFIX
from bench.results.privacy import FREE_TEXT, HASHED

# By task: whether the site draws each model's structures, and under None the task's own.
Contents = dict[str, dict[str | None, bool]]

_KEYS = "|".join(sorted(FREE_TEXT))
# Such a key with a list or table that is not empty, or ending the heading of a table, as in [models.NAME.options].
_IN_CLEAR = rf"({_KEYS}) = [[{{][^]}}]|\[(models|tasks)\.[^]]+\.({_KEYS})]"


def contents(tree: str) -> Contents:
    tasks = entries(f"{tree}:tasks") if resolve(f"{tree}:tasks") else {}
    scripts = {task: git("cat-file", "blob", f"{tree}:tasks/{task}/{INDEX}", check=False) for task in tasks}
    return {task: drawn_structures(script) for task, script in scripts.items() if script}


def in_words(site: Contents) -> list[str]:
    """A line for each task."""
    lines = []
    for task, drawn in site.items():
        models = [name + (" (scores only)" if drawn[None] and not drawn[name] else "") for name in drawn if name]
        shown = "with its sequences and structures" if drawn[None] else "scores only"
        lines.append(f"{task}, {shown}: {', '.join(models)}")
    return lines


def since_withheld(commit: str, tree: str) -> str | None:
    """Something that the site of `commit` shows, and that may be private since the site of `tree` leaves it out."""
    now = contents(tree)
    for task, drawn in contents(commit).items():
        hidden = any(drawn.get(name) and not still for name, still in now.get(task, {}).items())
        own_and_gone = task not in now and task not in BUILT_IN_TASKS
        if hidden or (own_and_gone and drawn[None]):
            return f"structures of {task!r}"
    numbered_since = _indexes(tree, f'"{PREFIX}') & _indexes(commit) - _indexes(commit, f'"{PREFIX}')
    if numbered_since:
        return f"the ids in {min(numbered_since)}"
    hashed_since = _model_pages(tree, HASHED) & _model_pages(commit) - _model_pages(commit, HASHED)
    gone = _model_pages(commit, _IN_CLEAR) - _model_pages(tree)
    return next((f"config values in {page}" for page in sorted(hashed_since | gone)), None)


def _files(among: str, tree: str, pattern: str = "") -> set[str]:
    """Those of a site's files that hold the pattern."""
    found = git("grep", "--full-name", "-lE", "-e", pattern, tree, "--", f":/{among}", check=False)
    return {line.partition(":")[2] for line in found.splitlines()}


_model_pages, _indexes = partial(_files, "models/*.html"), partial(_files, f"tasks/*/{INDEX}")
