"""What of a user's own config a result may hold, and which files stay out of git."""

import hashlib
import json
import os
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from bench.errors import failing
from bench.hashing import texts_in
from bench.results.numbering import shows_private_ids
from bench.results.schema import Environment, Result
from bench.results.store import Store, readable
from bench.settings import without_folders

HASHED = "scrypt:"  # opens a value that stands for another

# The keys whose text bench hands on, or matches against the data, without knowing what it means.
FREE_TEXT = {"command", "train", "setup", "version_command", "requires", "no_deps", "options", "select"}
# In these kinds any other text is one of bench's own choices, or names a file, a column, an object or a checkpoint.
# A plug-in's keys may mean anything.
_KNOWN_KINDS = {
    *("command", "python", "predictions", "published", "embeddings", "huggingface"),
    *("rnafold", "rnastructure", "contrafold", "eternafold", "linearfold", "copy", "shadow-cnn"),
}


def hashed(table: dict[str, Any], kind: str, keys: Collection[str]) -> dict[str, Any]:
    """A model's `table` with a hash in place of any value that could hold a secret. `keys` are those the user set."""
    if kind in _KNOWN_KINDS:
        return _with_hashes(table, FREE_TEXT.intersection(keys))
    return _with_hashes(table, [key for key in keys if key != "kind" and any(texts_in(table.get(key)))])


def conceal(result: Result) -> None:
    """Hash the user's own config values in a result, unless `publish_config` is set. Doing it again changes nothing."""
    task, model = result.task, result.model
    task.dataset = without_folders(task.dataset)
    if not task.publish_config:
        task.settings, changed = _with_select_hashed(task.settings), _with_select_hashed(departures(result, "task"))
        result.non_standard |= {f"task.{key}": value for key, value in changed.items()}
    if not model.publish_config:
        changed = departures(result, "model")
        model.settings = hashed(model.settings, model.kind, changed if model.built_in else model.settings)
        result.non_standard |= {f"model.{key}": value for key, value in hashed(changed, model.kind, changed).items()}
        if is_hashed(model.settings.get("version_command")):
            for environment in result.provenance.environments:
                if printed := environment.packages.get("program"):
                    model.revision = " ".join(model.revision.replace(printed, "", 1).split())
                conceal_version(environment)


def conceal_version(environment: Environment) -> None:
    """What a `version_command` prints is as private as the command."""
    environment.packages = _with_hashes(environment.packages, ["program"])


def departures(result: Result, part: str) -> dict[str, Any]:
    """The keys of its "task", "model" or "probe" that the user changed from the built-in's."""
    prefix = f"{part}."
    return {key.removeprefix(prefix): value for key, value in result.non_standard.items() if key.startswith(prefix)}


def is_hashed(value: object) -> bool:
    return isinstance(value, str) and value.startswith(HASHED)


def _with_select_hashed(table: dict[str, Any]) -> dict[str, Any]:
    """`select` is the only free text in a task's settings. Its `inputs` may hold one too."""
    return {
        key: _with_select_hashed(value) if isinstance(value, dict) else value
        for key, value in _with_hashes(table, ["select"]).items()
    }


def _with_hashes(table: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {
        key: _slow_hash(json.dumps(value, sort_keys=True)) if key in keys and value and not is_hashed(value) else value
        for key, value in table.items()
    }


@cache
def _slow_hash(text: str) -> str:
    """Results must not differ from run to run, so the salt is fixed. What stops guessing is the cost of each guess."""
    return HASHED + hashlib.scrypt(text.encode(), salt=b"bench config", n=2**14, r=8, p=1, dklen=8).hex()


def withdraw(store: Store, task: str, model: str | None = None) -> None:
    """Make what is stored of a task private, or only of one model or config table. It takes the store's lock.

    Its results then say so themselves, so a site keeps it back with any config or none. Its jobs move to where git
    ignores them, and so do a task's other files that name RNAs.
    """
    folder = store.root / task
    store.hide_structures_from_git()
    with failing(f"cannot move the private files of {folder} out of git's sight", OSError), store.lock():
        models, paths = {model or "*"}, sorted(folder.glob("*.json"))
        for path in paths:
            result = readable(path, with_ids=False)
            if not result or model not in (None, result.model.name, result.model.table):
                continue
            models.add(result.model.name)
            about = result.model if model else result.task
            was_public, about.publish_structures = about.publish_structures, False
            shows_ids = shows_private_ids(result.task)
            if shows_ids and result.partial and not store.test_ids(result.task):
                continue  # it cannot be numbered until it runs again
            if was_public or shows_ids:
                conceal(result)
                store.save(path, result)
        hidden = {path for name in models for path in folder.glob(f"folds/{name}/*.json.gz")}
        if not model:
            in_use = b"".join(map(Path.read_bytes, paths))
            hidden.update(path for path in folder.glob("rnas/*.json.gz") if path.name.encode() not in in_use)
            for name in ("audit", "sweeps"):
                (folder / "structures" / name).mkdir(parents=True, exist_ok=True)  # later ones go there too
                hidden.update(folder.glob(f"{name}/*.json.gz"))
        for path in hidden:
            os.renames(path, folder / "structures" / path.relative_to(folder))
