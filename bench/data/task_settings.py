"""A [tasks.NAME] table, and the built-in ones."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, Tag, model_validator

from bench.data.datasets import DATASETS
from bench.data.own import HubTable
from bench.data.reactivity_filters import ReactivityFilters
from bench.errors import unknown
from bench.reading.options import ReadOptions
from bench.settings import ConfigPath, Settings

Cap = PositiveInt | Literal["all"]
Split = Literal["given", "kfold", "family", "clan", "similarity", "crossover", "none"]
Data = Annotated[
    Annotated[HubTable, Tag("hub")] | Annotated[ConfigPath, Tag("path")],
    Discriminator(lambda value: "hub" if isinstance(value, dict | HubTable) else "path"),
]


class AboutTask(Settings):
    """The keys that say what a task is, and change none of its RNAs or scores."""

    title: str = ""
    description: str = ""
    caveats: list[str] = []
    counterpart: str = ""
    references_from: str = ""
    speaks_for: Literal["pseudoknots", "long-rnas"] | None = None  # the sort of RNA that it was gathered to test
    families_are: Literal["families", "rounds"] = "families"  # what the site calls its groups of RNAs
    suites: list[str] = []
    credit: str = ""
    licence: str = ""
    publish_structures: bool = True
    publish_config: bool = False


DESCRIPTIVE = set(AboutTask.model_fields)


class TaskSettings(AboutTask, ReadOptions, ReactivityFilters):
    data: Data | None = None
    dataset: str | None = None
    split: Split | None = None
    folds: Annotated[int, Field(ge=2)] | None = None
    validation: Literal["rnas", "families", "given"] = "rnas"
    seed: int = 20261006
    max_length: Cap = "all"
    max_train_length: Cap = "all"
    train_size: Cap = "all"
    probe_train_size: Cap = "all"
    test_size: Cap = "all"
    drop_test_sequences: bool = False
    headline: Literal["rna", "family"] | None = None
    link_f1: Annotated[float, Field(gt=0, le=1)] = 0.5
    train_on: str | None = None
    relatives: Literal["seen", "unseen"] | None = None
    group_test_size: PositiveInt = 2
    group_train_size: PositiveInt = 10
    least_group_size: PositiveInt = 6

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.data is None) == (self.dataset is None):
            raise ValueError("give either data (your own) or dataset (a built-in one)")
        if self.dataset is not None and self.dataset not in DATASETS:
            raise ValueError(unknown("dataset", self.dataset, DATASETS))
        if self.dataset is not None and (unused := self.changed().keys() & ReadOptions.model_fields):
            raise ValueError(f"{min(unused)} says how to read your own data, and a built-in dataset cannot use it")
        return self

    @model_validator(mode="after")
    def _split_keys(self) -> Self:
        if self.link_f1 != type(self).model_fields["link_f1"].default and self.split != "similarity":
            raise ValueError('link_f1 needs split = "similarity"')
        if self.train_on is not None:
            with_one_fold = [name for name, table in BUILT_IN_TASKS.items() if table["split"] == "given"]
            if self.train_on not in with_one_fold:
                raise ValueError(f"train_on names a built-in task with one training set: {', '.join(with_one_fold)}")
            if self.split not in (None, "given", "none"):
                raise ValueError(f'train_on and split = "{self.split}" both choose the training RNAs; remove one')
            if self.validation == "given":
                raise ValueError('train_on and validation = "given" both choose the validation RNAs; remove one')
        if self.relatives and self.split != "crossover":
            raise ValueError('relatives needs split = "crossover"')
        if self.split == "crossover" and self.folds:
            raise ValueError("a crossover always has two folds; remove the key folds")
        if self.least_group_size <= self.group_test_size:
            raise ValueError("least_group_size must exceed group_test_size, or a group may have no RNA to train on")
        return self


_DECLARED = tomllib.loads(files("bench.data").joinpath("tasks.toml").read_text(encoding="utf-8"))
RESERVED_NAMES: list[str] = _DECLARED.pop("reserved")
BUILT_IN_TASKS: dict[str, dict[str, Any]] = _DECLARED


def is_built_in(name: str, settings: TaskSettings) -> bool:
    """A task on other data is the user's own, even under a built-in task's name."""
    return name in BUILT_IN_TASKS and settings.dataset == BUILT_IN_TASKS[name]["dataset"]


def departures(name: str, settings: TaskSettings) -> dict[str, Any]:
    """The settings in which a built-in task was changed."""
    if not is_built_in(name, settings):
        return {}
    standard = TaskSettings.model_validate(BUILT_IN_TASKS[name]).model_dump(mode="json")
    used = settings.model_dump(mode="json", exclude=DESCRIPTIVE)
    return {key: value for key, value in used.items() if value != standard[key]}
