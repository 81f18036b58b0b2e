"""A task: a dataset's test RNAs, in folds, each with the RNAs that a model may train on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from bench.data import splits
from bench.data.datasets import Dataset, load_dataset
from bench.data.families import one_name_each
from bench.data.inputs import read_input
from bench.data.own import own_dataset
from bench.data.reactivity_filters import ReactivityFilters, filtered
from bench.data.similarity import with_groups
from bench.data.sources import Sources
from bench.data.task_settings import BUILT_IN_TASKS, Cap, InputFiles, ReactivityFiles, Split, TaskSettings
from bench.errors import UserError, located
from bench.hashing import digest
from bench.structure import Query, Rna
from bench.structure.rna import Input

_BY_RELATIVES = ("family", "clan", "similarity", "crossover")


@dataclass(frozen=True)
class Fold:
    name: str
    test: list[Rna]  # by id
    train: list[Rna]  # by rank, validation included
    pool: list[Rna]  # the training RNAs before any cap
    given_validation: frozenset[str] = frozenset()  # ids in `train`, if the data names them


@dataclass(frozen=True)
class Task:
    name: str
    settings: TaskSettings
    dataset: Dataset
    split: Split
    folds: list[Fold]
    inputs: dict[Input, dict[str, Any]] = field(default_factory=dict)  # what it offers, by the id of a test RNA

    def query(self, rna: Rna, inputs: Collection[Input] = ()) -> Query:
        """A test RNA as a model that declares these further inputs sees it."""
        return Query(rna.id, rna.sequence, **{name: self.inputs[name].get(rna.id) for name in inputs})

    @property
    def left_out(self) -> list[str]:
        """The ids of the records that `skip_invalid` left out of its data."""
        return list(self.dataset.left_out)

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
    def truth(self) -> Literal["pairs", "reactivity"]:
        """What its test RNAs are scored against. Training RNAs always have pairs."""
        return self.folds[0].test[0].truth

    @property
    def headline(self) -> Literal["rna", "family"]:
        if not any(rna.family for rna in self.test):
            return "rna"
        return self.settings.headline or ("family" if self.split in _BY_RELATIVES else self.dataset.headline)

    def probe_train(self, fold: Fold) -> list[Rna]:
        """The RNAs that a probe gets: at most `probe_train_size`, and every validation RNA that the data names."""
        capped = [rna for rna in fold.train if rna.id not in fold.given_validation]
        given = [rna for rna in fold.train if rna.id in fold.given_validation]
        return splits.from_each_family(capped, _limit(self.settings.probe_train_size)) + given

    def training(self, fold: Fold, *, probe: bool) -> tuple[list[Rna], list[Rna]]:
        """(train, validation) for a model that trains."""
        rnas = self.probe_train(fold) if probe else fold.train
        with located(f"task {self.name!r}, fold {fold.name!r}"):
            if self.settings.validation != "given":
                return splits.hold_out(rnas, self.settings.seed, whole_families=self.settings.validation == "families")
            if not fold.given_validation:
                raise UserError(
                    'validation = "given" needs split = "given" and RNAs whose split is "valid", '
                    "within the length limits and, with drop_test_sequences, unlike the test RNAs"
                )
            train = [rna for rna in rnas if rna.id not in fold.given_validation]
            return train, [rna for rna in rnas if rna.id in fold.given_validation]


def load_task(name: str, settings: TaskSettings, sources: Sources) -> Task:
    if settings.data is not None:
        dataset = own_dataset(settings.data, settings)
    else:
        dataset = load_dataset(settings.dataset or "", sources)
        dataset = replace(dataset, rnas=one_name_each(dataset.rnas))
    split = settings.split or ("given" if dataset.splits else "none")
    rnas = splits.ranked(_at_most(dataset.rnas, settings.max_length), settings.seed)
    with located(f"task {name!r} ({dataset.name})"):
        rnas = _scorable(rnas, split, settings)
        if split == "similarity":
            rnas = with_groups(rnas, settings.link_f1)
        folds = _crossover_folds(rnas, settings) if split == "crossover" else _folds(rnas, dataset, split, settings)
        if settings.train_on:
            folds = [_borrowing(fold, settings.train_on, settings, sources) for fold in folds]
        task = Task(name, settings, dataset, split, folds)
        return replace(task, inputs=_inputs(task))


def _inputs(task: Task) -> dict[Input, dict[str, Any]]:
    """The config's files take the place of a built-in dataset's own."""
    stated: dict[Any, Any] = {name: files for name, files in task.settings.inputs or InputFiles() if files}
    if "reactivity" in stated and task.truth == "reactivity":
        raise UserError(
            "it is scored on reactivities, so it cannot give them to a model; remove reactivity from inputs"
        )
    queries, inputs = [rna.query() for rna in task.test], {}
    for name, files in ({**task.dataset.inputs} | stated).items():
        source, options = (files.path, files) if isinstance(files, ReactivityFiles) else (files, None)
        inputs[name] = read_input(name, source, queries, options)
    return inputs


def _scorable(rnas: list[Rna], split: Split, settings: TaskSettings) -> list[Rna]:
    """Refuses the settings that do not suit the RNAs' kind of truth, and applies the filters for reactivities."""
    if not rnas:
        raise UserError(f"no RNA is left to test on: all are longer than {settings.max_length} nt")
    if all(rna.reactivity is None for rna in rnas):
        if stated := settings.changed().keys() & ReactivityFilters.model_fields:
            raise UserError(f"{min(stated)} filters reactivities, and the data are structures")
        return rnas
    if split not in ("given", "none"):
        raise UserError(
            f'split = "{split}" makes training folds, and models train on structures, not reactivities; '
            'remove it, and to train a probe name a built-in task, as in train_on = "atlas"'
        )
    return filtered(rnas, settings)


def _folds(rnas: list[Rna], dataset: Dataset, split: Split, settings: TaskSettings) -> list[Fold]:
    fold_of = _assign(rnas, dataset, split, settings)
    tested = [rna for rna in rnas if rna.id in fold_of][: _limit(settings.test_size)]
    if not tested:
        raise UserError("no RNA is left to test on")
    folds = []
    for name in sorted({fold_of[rna.id] for rna in tested}):
        test = _by_id([rna for rna in tested if fold_of[rna.id] == name])
        if split == "given":
            folds.append(_given_fold(name, test, dataset, settings))
        else:
            pool = [rna for rna in rnas if fold_of[rna.id] != name]
            folds.append(Fold(name, test, _training_set(pool, test, settings), pool))
    return folds


def _given_fold(name: str, test: list[Rna], dataset: Dataset, settings: TaskSettings) -> Fold:
    def part(split: str) -> list[Rna]:
        with_pairs = (rna for rna in dataset.rnas if rna.reactivity is None)
        return splits.ranked((rna for rna in with_pairs if dataset.splits[rna.id] == split), settings.seed)

    pool = part("train")
    given = part("valid") if settings.validation == "given" else []
    validation = _fit_to_train_on(given, test, settings)
    train = _training_set(pool, test, settings)
    return Fold(name, test, train + validation, pool + given, frozenset(rna.id for rna in validation))


def _borrowing(fold: Fold, lender: str, settings: TaskSettings, sources: Sources) -> Fold:
    """With the training RNAs of a built-in task, so that a model which was trained for that one serves here too."""
    if fold.pool:
        raise UserError("the data have training RNAs of their own; remove train_on, or keep the test RNAs alone")
    (lent,) = load_task(lender, TaskSettings.model_validate(BUILT_IN_TASKS[lender]), sources).folds
    return replace(fold, train=_training_set(lent.train, fold.test, settings), pool=lent.pool)


def _crossover_folds(rnas: list[Rna], settings: TaskSettings) -> list[Fold]:
    """The same test RNAs, with their relatives in or out of an equally large training set.

    Both tasks of a crossover get the same two training sets, so that two trainings serve them.
    """
    if settings.relatives is None:
        raise UserError('split = "crossover" needs relatives = "seen" or "unseen"')
    _check_clans(rnas)
    groups = splits.crossover_groups(rnas, settings.least_group_size, settings.seed)
    if len(groups) < 2:
        raise UserError(
            f'split = "crossover" needs two clans or families of at least {settings.least_group_size} distinct '
            f"sequences, and there are {len(groups)}; give a family column, or lower least_group_size"
        )
    halves, size = {"A": groups[::2], "B": groups[1::2]}, settings.group_test_size
    tested = splits.ranked((rna for group in groups for rna in group[:size]), settings.seed)
    tested = tested[: _limit(settings.test_size)]
    tested_ids, folds = {rna.id for rna in tested}, []
    for name, other in ("AB", "BA"):
        lenders = halves[name if settings.relatives == "seen" else other]
        lent = (rna for group in lenders for rna in group[size:][: settings.group_train_size])
        if test := _by_id([rna for group in halves[name] for rna in group[:size] if rna.id in tested_ids]):
            pool = splits.ranked(lent, settings.seed)
            folds.append(Fold(name, test, _training_set(pool, tested, settings), pool))
    return folds


def _assign(rnas: list[Rna], dataset: Dataset, split: Split, settings: TaskSettings) -> Mapping[str, str]:
    """The fold in which each RNA is tested."""
    if split == "none":
        return {rna.id: "test" for rna in rnas}
    if split == "given":
        for rna in dataset.rnas:
            if (given := dataset.splits.get(rna.id)) not in ("train", "valid", "test"):
                found = f"the split {given!r}" if given else "no split"
                raise UserError(
                    f"{rna.id!r} has {found}; use train, valid or test, as a column or as folders, or say what the "
                    'column\'s own values mean, as in split_names = { train = "TR0", test = ["TS0", "TS1"] }'
                )
        return {rna.id: "test" for rna in rnas if dataset.splits[rna.id] == "test"}
    if split == "kfold":
        folds = (settings.folds is None and dataset.given_folds()) or splits.kfold(rnas, settings.folds)
        if lacking := [rna.id for rna in rnas if rna.id not in folds]:
            raise UserError(f"{lacking[0]!r} has no value in the fold column")
    else:
        if not any(rna.family for rna in rnas):
            raise UserError(
                f'split = "{split}" needs a {split} column, or a folder for each family; '
                'for RNAs without labels, use split = "similarity"'
            )
        if split == "clan":
            _check_clans(rnas)
        group = splits.clan_of if split == "clan" else splits.family_of
        count = settings.folds or (splits.DEFAULT_FOLDS if split == "similarity" else None)
        folds = splits.group_folds(rnas, group, count, settings.seed)
    if len({folds[rna.id] for rna in rnas}) < 2:
        raise UserError(f'split = "{split}" gives only one fold')
    return folds


def _check_clans(rnas: list[Rna]) -> None:
    for (_, family), members in splits.by_family(rnas).items():
        if len({rna.clan for rna in members}) > 1:
            raise UserError(f"the RNAs of family {family!r} are not all in one clan")


def _training_set(pool: list[Rna], test: list[Rna], settings: TaskSettings) -> list[Rna]:
    return _fit_to_train_on(pool, test, settings)[: _limit(settings.train_size)]


def _fit_to_train_on(pool: list[Rna], test: list[Rna], settings: TaskSettings) -> list[Rna]:
    banned = {rna.sequence for rna in test} if settings.drop_test_sequences else set()
    short = _at_most(_at_most(pool, settings.max_length), settings.max_train_length)
    return [rna for rna in short if rna.sequence not in banned]


def _limit(cap: Cap) -> int | None:
    return None if cap == "all" else cap


def _at_most(rnas: list[Rna], length: Cap) -> list[Rna]:
    return [rna for rna in rnas if length == "all" or len(rna.sequence) <= length]


def _by_id(rnas: list[Rna]) -> list[Rna]:
    return sorted(rnas, key=lambda rna: rna.id)
