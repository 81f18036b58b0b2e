"""A task: a dataset's test RNAs, in folds, each with the RNAs that a model may train on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from bench.data import splits
from bench.data.datasets import DATASETS, Dataset
from bench.data.own import own_dataset
from bench.data.sources import Sources
from bench.data.task_settings import Cap, Split, TaskSettings
from bench.errors import UserError
from bench.hashing import digest
from bench.structure import Rna
from bench.structure.record import located


@dataclass(frozen=True)
class Fold:
    name: str
    test: list[Rna]  # by id
    train: list[Rna]  # by rank, validation included
    pool: list[Rna]  # the training RNAs before any cap


@dataclass(frozen=True)
class Task:
    name: str
    settings: TaskSettings
    dataset: Dataset
    split: Split
    folds: list[Fold]

    @cached_property
    def test(self) -> list[Rna]:
        return _by_id([rna for fold in self.folds for rna in fold.test])

    @cached_property
    def subset_hash(self) -> str:
        return splits.content_hash(self.test)

    @cached_property
    def folds_hash(self) -> str:
        """Stands for the test RNAs, and for the training RNAs that each is set against."""
        parts = [part for fold in self.folds for part in (fold.test, fold.train, self.probe_train(fold), fold.pool)]
        return digest([[splits.content_hash(part), [[rna.family, rna.clan] for rna in part]] for part in parts])

    @property
    def headline(self) -> Literal["rna", "family"]:
        by_family = self.split in ("family", "clan") or self.settings.dataset in ("archiveii", "bprna-new")
        return "family" if by_family and any(rna.family for rna in self.test) else "rna"

    def probe_train(self, fold: Fold) -> list[Rna]:
        return splits.from_each_family(fold.train, _limit(self.settings.probe_train_size))

    def training(self, fold: Fold, *, probe: bool) -> tuple[list[Rna], list[Rna]]:
        """(train, validation) for a model that trains."""
        rnas = self.probe_train(fold) if probe else fold.train
        with located(f"task {self.name!r}, fold {fold.name!r}"):
            if self.settings.validation != "given":
                return splits.hold_out(rnas, self.settings.seed, whole_families=self.settings.validation == "families")
            given = [rna for rna in self.dataset.rnas if self.dataset.splits.get(rna.id) == "valid"]
            if self.split != "given" or not given:
                raise UserError('validation = "given" needs split = "given" and RNAs whose split is "valid"')
            return rnas, splits.ranked(given, self.settings.seed)


def load_task(name: str, settings: TaskSettings, sources: Sources) -> Task:
    if settings.data is None:
        dataset = DATASETS[settings.dataset or ""](sources)
    else:
        dataset = own_dataset(settings.data, settings, folders_are_families=settings.split == "family")
    split = settings.split or ("given" if dataset.splits else "none")
    rnas = splits.ranked(_at_most(dataset.rnas, settings.max_length), settings.seed)
    with located(f"task {name!r} ({dataset.name})"):
        fold_of = _assign(rnas, dataset, split, settings)
        tested = [rna for rna in rnas if rna.id in fold_of][: _limit(settings.test_size)]
        if not tested:
            raise UserError("no RNA is left to test on")
    folds = []
    for fold in sorted({fold_of[rna.id] for rna in tested}):
        test = _by_id([rna for rna in tested if fold_of[rna.id] == fold])
        if split == "given":
            pool = splits.ranked((rna for rna in dataset.rnas if dataset.splits[rna.id] == "train"), settings.seed)
        else:
            pool = [rna for rna in rnas if fold_of[rna.id] != fold]
        folds.append(Fold(fold, test, _training_set(pool, test, settings), pool))
    return Task(name, settings, dataset, split, folds)


def _assign(rnas: list[Rna], dataset: Dataset, split: Split, settings: TaskSettings) -> Mapping[str, str]:
    """The fold in which each RNA is tested."""
    if split == "none":
        return {rna.id: "test" for rna in rnas}
    if split == "given":
        for rna in dataset.rnas:
            if (given := dataset.splits.get(rna.id)) not in ("train", "valid", "test"):
                found = f"the split {given!r}" if given else "no split"
                raise UserError(f"{rna.id!r} has {found}; use train, valid or test, as a column or as folders")
        return {rna.id: "test" for rna in rnas if dataset.splits[rna.id] == "test"}
    if split == "kfold":
        folds = (settings.folds is None and dataset.given_folds()) or splits.kfold(rnas, settings.folds)
        if lacking := [rna.id for rna in rnas if rna.id not in folds]:
            raise UserError(f"{lacking[0]!r} has no value in the fold column")
    else:
        if not any(rna.family for rna in rnas):
            raise UserError(f'split = "{split}" needs a {split} column, or a folder for each family')
        if split == "clan":
            _check_clans(rnas)
        group = splits.clan_of if split == "clan" else splits.family_of
        folds = splits.group_folds(rnas, group, settings.folds, settings.seed)
    if len({folds[rna.id] for rna in rnas}) < 2:
        raise UserError(f'split = "{split}" gives only one fold')
    return folds


def _check_clans(rnas: list[Rna]) -> None:
    for (_, family), members in splits.by_family(rnas).items():
        if len({rna.clan for rna in members}) > 1:
            raise UserError(f"the RNAs of family {family!r} are not all in one clan")


def _training_set(pool: list[Rna], test: list[Rna], settings: TaskSettings) -> list[Rna]:
    banned = {rna.sequence for rna in test} if settings.drop_test_sequences else set()
    short = _at_most(_at_most(pool, settings.max_length), settings.max_train_length)
    return [rna for rna in short if rna.sequence not in banned][: _limit(settings.train_size)]


def _limit(cap: Cap) -> int | None:
    return None if cap == "all" else cap


def _at_most(rnas: list[Rna], length: Cap) -> list[Rna]:
    return [rna for rna in rnas if length == "all" or len(rna.sequence) <= length]


def _by_id(rnas: list[Rna]) -> list[Rna]:
    return sorted(rnas, key=lambda rna: rna.id)
