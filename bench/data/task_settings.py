"""A [tasks.NAME] table, and the built-in ones."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, PositiveInt, Tag, model_validator

from bench.data.datasets import DATASETS
from bench.data.reactivity_filters import ReactivityFilters
from bench.errors import unknown
from bench.reading.options import ReadOptions
from bench.settings import ConfigPath, Settings

Cap = PositiveInt | Literal["all"]
Split = Literal["given", "kfold", "family", "clan", "similarity", "crossover", "none"]
_Values = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class HubTable(Settings):
    hub: str  # a dataset on the Hugging Face hub, as "org/name"
    revision: str | None = None  # its commit, branch or tag
    config: str | None = None  # which of its tables, if it has several


class DataBySplit(Settings):
    train: ConfigPath | None = None  # the RNAs to train on
    validation: ConfigPath | None = None  # the RNAs to validate on
    test: ConfigPath  # the RNAs to test on


class SplitNames(Settings):
    """What the values of a split column mean. An RNA with any other value is not used."""

    train: _Values = []  # the value or values of the RNAs to train on; by default the usual names
    validation: _Values = []  # likewise, to validate on
    test: Annotated[_Values, Field(min_length=1)]  # likewise, to test on


def _form_of(value: object) -> str:
    """Which of a key's forms is meant, so that an error speaks of that one alone."""
    if not isinstance(value, dict | Settings):
        return "path"
    return "hub" if "hub" in dict(value) else "table"


class ReactivityFiles(ReadOptions):
    """Reactivities that need options to be read, such as their reagent."""

    path: ConfigPath  # a file, folder, glob or archive


_Path = Annotated[ConfigPath, Tag("path")]
Data = Annotated[
    _Path | Annotated[HubTable, Tag("hub")] | Annotated[DataBySplit, Tag("table")], Discriminator(_form_of)
]


class InputFiles(Settings):
    """What a task offers a model besides each test RNA's sequence."""

    # Files of reactivities, or a table with their `path` and the options to read them.
    reactivity: Annotated[_Path | Annotated[ReactivityFiles, Tag("table")], Discriminator(_form_of)] | None = None
    alignment: ConfigPath | None = None  # files of alignments: Stockholm, aligned FASTA, A3M or Clustal


class AboutTask(Settings):
    """The keys that say what a task is, and change none of its RNAs or scores."""

    title: str = ""  # its name on the site
    description: str = ""  # a sentence on what it tests
    caveats: list[str] = []  # sentences that its leaderboard shows
    counterpart: str = ""  # on a task of unseen families, the task on which they are seen
    references_from: str = ""  # the method that made the references; models built on it are not ranked
    speaks_for: Literal["pseudoknots", "long-rnas"] | None = None  # the sort of RNA that it was gathered to test
    families_are: Literal["families", "rounds"] = "families"  # what the site calls its groups of RNAs
    suites: list[str] = []  # the built-in suites whose models run on it, with --config and --suite together
    credit: str = ""  # who made the data
    licence: str = ""  # the data's licence
    publish_structures: bool = True  # false keeps its sequences and structures off the site
    publish_config: bool = False  # results may hold its settings as they are, which could hold a secret


DESCRIPTIVE = set(AboutTask.model_fields)


class TaskSettings(AboutTask, ReadOptions, ReactivityFilters):
    # Your own RNAs: a path; `{ train = PATH, validation = PATH, test = PATH }`; or `{ hub = "org/name" }`.
    data: Data | None = None
    dataset: str | None = None  # a built-in dataset, in place of `data`
    inputs: InputFiles | None = None  # further inputs for its test RNAs: `{ reactivity = PATH, alignment = PATH }`
    skip_invalid: bool = False  # leave out the records of `data` that cannot be read, and list them in the result
    split: Split | None = None  # how folds are made; by default "given" if the data mark splits, or else "none"
    split_names: SplitNames | None = None  # the split column's own values: `{ train = "Train", test = ["GenF"] }`
    folds: Annotated[int, Field(ge=2)] | None = None  # how many folds to make
    # What a model that trains validates on: a tenth of its RNAs, whole families, or the data's own validation RNAs.
    validation: Literal["rnas", "families", "given"] = "rnas"
    seed: int = 20261006  # of the order in which RNAs are taken for subsets, folds and validation
    max_length: Cap = "all"  # longer RNAs are neither tested nor trained on
    max_train_length: Cap = "all"  # longer RNAs are not trained on
    train_size: Cap = "all"  # the most training RNAs in a fold
    probe_train_size: Cap = "all"  # the most that a probe trains on, taken from each family in turn
    test_size: Cap = "all"  # the most test RNAs
    drop_test_sequences: bool = False  # do not train on an RNA that has a test RNA's sequence
    headline: Literal["rna", "family"] | None = None  # whether the first score is a mean over RNAs or over families
    link_f1: Annotated[float, Field(gt=0, le=1)] = 0.5  # a similarity split links RNAs that copy this well
    train_on: str | None = None  # a built-in task whose training RNAs this one borrows
    relatives: Literal["seen", "unseen"] | None = None  # one side of a crossover; by default it has both
    group_test_size: PositiveInt = 2  # a crossover tests this many RNAs of each clan or family
    group_train_size: PositiveInt = 10  # and trains on at most this many more
    least_group_size: PositiveInt = 6  # and leaves out a group with fewer distinct sequences

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.data is None) == (self.dataset is None):
            raise ValueError("give either data (your own) or dataset (a built-in one)")
        if self.dataset is not None and self.dataset not in DATASETS:
            raise ValueError(unknown("dataset", self.dataset, DATASETS))
        for_own_data = {*ReadOptions.model_fields, "skip_invalid", "split_names"}
        if self.dataset is not None and (unused := self.changed().keys() & for_own_data):
            raise ValueError(f"{min(unused)} says how to read your own data, and a built-in dataset cannot use it")
        if isinstance(self.data, DataBySplit) and self.split_names:
            raise ValueError("data and split_names both say which RNAs are tested; remove one")
        return self

    @model_validator(mode="after")
    def _use_named_validation_rnas(self) -> Self:
        named = self.data if isinstance(self.data, DataBySplit) else self.split_names
        if named and named.validation and self.split in (None, "given") and "validation" not in self.model_fields_set:
            self.validation = "given"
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
