"""A [tasks.NAME] table, and the built-in ones."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, Tag, model_validator

from bench.data.datasets import DATASETS
from bench.data.own import HubTable
from bench.errors import unknown
from bench.settings import ConfigPath, Settings
from bench.structure import ReadOptions

Cap = PositiveInt | Literal["all"]
Split = Literal["given", "kfold", "family", "clan", "none"]
Data = Annotated[
    Annotated[HubTable, Tag("hub")] | Annotated[ConfigPath, Tag("path")],
    Discriminator(lambda value: "hub" if isinstance(value, dict | HubTable) else "path"),
]
DESCRIPTIVE = {"description", "credit", "licence", "publish_structures"}


class TaskSettings(Settings, ReadOptions):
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
    description: str = ""
    credit: str = ""
    licence: str = ""
    publish_structures: bool = True

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.data is None) == (self.dataset is None):
            raise ValueError("give either data (your own) or dataset (a built-in one)")
        if self.dataset is not None and self.dataset not in DATASETS:
            raise ValueError(unknown("dataset", self.dataset, DATASETS))
        return self


_ATLAS_TRAINING = {"split": "given", "train_size": 2000, "drop_test_sequences": True}
BUILT_IN_TASKS: dict[str, dict[str, Any]] = {
    "starter": {
        "dataset": "starter",
        "split": "given",
        "description": "Six Rfam families with projected consensus structures, for trying the tool.",
    },
    "atlas": {
        "dataset": "bprna",
        **_ATLAS_TRAINING,
        "max_length": 200,
        "test_size": 100,
        "description": "A quick subset of bpRNA TS0: RNAs of at most 200 nt, mostly of families seen in training.",
    },
    "bprna-ts0": {
        "dataset": "bprna",
        **_ATLAS_TRAINING,
        "max_train_length": 200,
        "description": "All of bpRNA TS0, mostly of families seen in training.",
    },
    "bprna-new": {
        "dataset": "bprna-new",
        **_ATLAS_TRAINING,
        "max_train_length": 200,
        "description": "Rfam families that bpRNA-1m lacks, so none is seen in training.",
    },
    "archiveii-kfold": {
        "dataset": "archiveii",
        "split": "kfold",
        "probe_train_size": 500,
        "description": "ArchiveII in five random folds: every family is seen in training.",
    },
    "archiveii-family": {
        "dataset": "archiveii",
        "split": "family",
        "probe_train_size": 500,
        "description": "ArchiveII with one whole family held out at a time.",
    },
}


def departures(name: str, settings: TaskSettings) -> dict[str, Any]:
    """The settings in which a built-in task was changed."""
    if name not in BUILT_IN_TASKS:
        return {}
    standard = TaskSettings.model_validate(BUILT_IN_TASKS[name]).model_dump(mode="json")
    used = settings.model_dump(mode="json", exclude=DESCRIPTIVE)
    return {key: value for key, value in used.items() if value != standard[key]}
