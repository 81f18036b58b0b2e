"""Taking a model's results out of the folder. They are set aside, never deleted."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from bench.errors import UserError, check_known, failing
from bench.results.schema import Result
from bench.results.store import Store, readable

REMOVED = ".removed"
_OPENING = b'{"format_version":'


def check_replaceable(path: Path) -> None:
    """Refuse a file in a result's place that bench did not write. One of its own may be damaged, or cut short."""
    if not path.is_file():
        return
    with path.open("rb") as stream:
        opening = b"".join(stream.read(64).strip(b"\0").split())[: len(_OPENING)]
    if not _OPENING.startswith(opening) and not readable(path):
        raise UserError(f"{path}: bench did not write this file, and a result needs its name; move it away")


def files_of(store: Store, models: Sequence[str], tasks: Sequence[str], *, jobs: bool) -> list[Path]:
    """What puts these models on the site, and with `jobs` their finished jobs too. No `tasks` means all."""
    if not store.result_paths():
        raise UserError(f"{store.root}: no results there")
    check_known("task", tasks, store.tasks())
    stored = {path: readable(path) for path in store.result_paths() if not tasks or path.parent.name in tasks}
    names = {path: {path.stem, result.model.table if result else path.stem} for path, result in stored.items()}
    check_known("model", models, set().union(*names.values()))
    chosen = [path for path in stored if names[path].intersection(models)]
    _check_privacy(stored, chosen)

    found = []
    sweeps = store.sweeps()
    for path in chosen:
        task, model = path.parent.name, path.stem
        found += [path, path.parent / "structures" / "predicted" / f"{model}.json.gz"]
        found += [store.sweep_path(sweep) for sweep in sweeps if (sweep.task, sweep.model) == (task, model)]
        if jobs:
            found += [store.job_folder(task, model, private=private) for private in (False, True)]
    return [path for path in found if path.exists()]


def _check_privacy(stored: dict[Path, Result | None], chosen: list[Path]) -> None:
    """A task's structures stay off the site only while one of its results says that they are private."""
    private = {path for path, result in stored.items() if result and not result.task.publish_structures}
    for path in sorted(private.intersection(chosen)):
        staying = {other for other in stored if other.parent == path.parent and other not in chosen}
        if staying and not staying & private:
            raise UserError(
                f"{path}: no result that stays says that the task's structures are private, so the site would show "
                "them; first run another of its models with the task's publish_structures = false"
            )


def set_aside(store: Store, paths: Sequence[Path]) -> Path:
    """Move them to a new folder that git ignores, laid out like the results folder, and return it."""
    removed = store.root / REMOVED
    with failing(f"cannot move the files to {removed}", OSError), store.lock():
        removed.mkdir(exist_ok=True)
        (removed / ".gitignore").write_text("*\n")
        folder = next(removed / str(number) for number in count(1) if not (removed / str(number)).exists())
        for path in paths:
            target = folder / path.relative_to(store.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
    return folder
