"""A task by its name, from the user's config or built in."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.data import tasks
from bench.data.sources import Sources
from bench.errors import UserError
from bench.runner.config.loader import load_config
from bench.structure import Rna
from bench.structure.rna import Input


@dataclass(frozen=True)
class TrainingFold:
    """The RNAs that a model which trains here would get, and those that it is tested on."""

    name: str
    train: list[Rna]
    validation: list[Rna]
    test: list[Rna]

    def __repr__(self) -> str:
        return f"<fold {self.name}: {len(self.train)} train, {len(self.validation)} validation, {len(self.test)} test>"


@dataclass(frozen=True)
class LoadedTask:
    name: str
    folds: list[TrainingFold]
    inputs: dict[Input, dict[str, Any]] = field(default_factory=dict, repr=False)


def load_task(name: str, *, config: str | Path | None = None, data_dir: str | Path | None = None) -> LoadedTask:
    """A task's RNAs in their folds, to train and test on in code of your own.

    Parameters
    ----------
    name
        A built-in task, or one in the config.
    config
        The config file; ./bench.toml by default, if there is one.
    data_dir
        A folder with copies of the public data. By default it is $BENCH_DATA_DIR, or else they are downloaded.

    Returns
    -------
    LoadedTask
        Each of its `folds` has the lists `train`, `validation` and `test`, of RNAs with an `id`, a `sequence`, `pairs`
        counted from 0, a `family` and a `clan`. Where the task offers further inputs, `inputs["reactivity"][id]` has
        a number for each base of a test RNA (NaN if it is missing), and `inputs["alignment"][id]` has the rows of its
        alignment, its own first.

    Examples
    --------
    >>> load_task("starter").folds
    [<fold test: 178 train, 19 validation, 70 test>]
    """
    task = named_task(name, config, data_dir)
    return LoadedTask(name, training_folds(task), task.inputs)


def training_folds(task: tasks.Task) -> list[TrainingFold]:
    return [
        TrainingFold(fold.name, *(task.training(fold, probe=False) if fold.train else ([], [])), test=list(fold.test))
        for fold in task.folds
    ]


def named_tasks(name: str, config: str | Path | None, data_dir: str | Path | None) -> list[tasks.Task]:
    """One task, or both sides of a crossover."""
    chosen = load_config(Path(config) if config else None, tasks=[name], models=None).tasks
    return [tasks.load_task(side, settings, sources_in(data_dir)) for side, settings in chosen.items()]


def named_task(name: str, config: str | Path | None, data_dir: str | Path | None) -> tasks.Task:
    found = named_tasks(name, config, data_dir)
    if len(found) > 1:
        raise UserError(f"the crossover {name!r} is two tasks; name {' or '.join(task.name for task in found)}")
    return found[0]


def sources_in(data_dir: str | Path | None) -> Sources:
    folder = data_dir or os.environ.get("BENCH_DATA_DIR")
    return Sources(Path(folder) if folder else None)
