"""The test RNAs that a model's training sequences give away. A user's files are streamed, and never held whole."""

import hashlib
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.cache import ArrayCache, Arrays
from bench.data.leaks.search import neighbours
from bench.data.progress import Say, Ticker, shared_out
from bench.data.sources import PUBLIC_TRAINING_SETS, Sources, pinned_files
from bench.data.tasks import Task
from bench.errors import UserError
from bench.hashing import digest
from bench.reading.sequences import read_sequences, sequences_in
from bench.results.schema import Leakage
from bench.structure import Query, Rna
from bench.structure.rna import fasta_id

SEARCH_VERSION = 4  # part of the cache's key: raise it when the rule or the search changes
WORK_FOR_A_PROCESS = 5e11  # test bases times training bases: some seconds, which repay starting one

_SHOWN = ("id", "nearest_sequence", "identity", "coverage", "leaked")  # coverage is the share that the identity is over
_DIGITS = 4

Rows = list[dict[str, Any]]


class TrainingSequences:
    """Those of some files and of some public sets, as one set. A fault in a file shows when it is made."""

    def __init__(self, paths: Sequence[Path], public: Sequence[Query]) -> None:
        self.paths, self.public = paths, public
        self.size = self.bases = 0
        in_order, in_any_order = hashlib.sha256(), 0
        for one in self:
            self.size += 1
            self.bases += len(one.sequence)
            in_order.update(f"{one.id}\n{one.sequence}\n".encode())
            in_any_order += int.from_bytes(hashlib.sha256(one.sequence.encode()).digest())
        self.content_hash = in_order.hexdigest()
        self.set_hash = digest(in_any_order)  # the same for the same sequences, whatever their ids and order

    def __iter__(self) -> Iterator[Query]:
        for path in self.paths:
            yield from read_sequences(path)
        yield from self.public


def model_leakage(
    task: Task,
    training_sequences: Path | None,
    training_data: list[str],
    sources: Sources,
    say: Say,
    *,
    force: bool = False,
    jobs: int = 1,
) -> Leakage | None:
    """What a model's own file and the public sets that it names give away together. None if it has neither."""
    public = {name: public_sequences(name, sources) for name in PUBLIC_TRAINING_SETS if name in training_data}
    if training_sequences is None and not public:
        return None
    return audit_training(task, training_sequences, say, public=public, force=force, jobs=jobs)[0]


@cache
def public_sequences(name: str, sources: Sources) -> list[Query]:
    """Read as a user's `training_sequences` are. Ids may repeat."""
    return list(sequences_in(sources.upstream_files(pinned_files(PUBLIC_TRAINING_SETS[name]))))


def audit_training(
    task: Task,
    path: Path | None,
    say: Say,
    *,
    public: Mapping[str, list[Query]] = {},
    force: bool = False,
    jobs: int = 1,
) -> tuple[Leakage, Rows]:
    """Search for the task's test RNAs in `path` and in the public sets. Also gives a row for each, in order of id."""
    label = " and ".join([path.name, *public] if path else public)
    known = [one for sequences in public.values() for one in sequences]
    parts = [(TrainingSequences(paths, known), test) for paths, test in _files_and_test_rnas(task, path)]
    rows: Rows = []
    for training, test in parts:
        sequences = [rna.sequence for rna in test]
        columns = ArrayCache("leaks", since=math.inf if force else 0).kept(
            digest([SEARCH_VERSION, training.content_hash, sequences]),
            partial(_search, sequences, training, label, say, jobs),
        )
        rows += [{"id": rna.id} | {name: columns[name][at].item() for name in columns} for at, rna in enumerate(test)]
    rows.sort(key=lambda row: row["id"])
    leakage = Leakage(
        training_file=path.name if path else "",
        training_hash=digest([training.set_hash for training, _ in parts]),
        training_size=max(training.size for training, _ in parts),
        leaked=[row["id"] for row in rows if row["leaked"]],
        identical=[row["id"] for row in rows if row["identical"]],
        searched=list(public),
        shuffled_rate=round(sum(row["shuffled_leaked"] for row in rows) / len(rows), 6),
    )
    return leakage, [{name: row[name] for name in _SHOWN} for row in rows]


def _search(sequences: list[str], training: TrainingSequences, label: str, say: Say, jobs: int) -> Arrays:
    say(f"{label}: looking for {len(sequences):,} test RNAs in {training.size:,} training sequences")
    controls = list(map(shuffled, sequences))
    rnas = list(dict.fromkeys(sequences + controls))
    jobs = min(jobs, len(rnas), math.ceil(sum(map(len, rnas)) * training.bases / WORK_FOR_A_PROCESS))
    ticker = Ticker(say, f"{label}: searching", training.size * jobs)
    work = partial(neighbours, training=training, controls=set(controls) - set(sequences))
    found = {one.rna: one for one in shared_out(work, rnas, jobs, ticker)}
    real = [found[sequence] for sequence in sequences]
    return {
        "nearest_sequence": np.array([one.name for one in real]),
        "identity": np.array([round(one.match.identity, _DIGITS) for one in real]),
        "coverage": np.array([round(one.match.length / len(one.rna), _DIGITS) for one in real]),
        "leaked": np.array([one.leaked for one in real]),
        "identical": np.array([one.identical for one in real]),
        "shuffled_leaked": np.array([found[control].leaked for control in controls]),
    }


def shuffled(sequence: str) -> str:
    """The same bases in an order that the sequence itself seeds."""
    return "".join(random.Random(sequence).sample(sequence, len(sequence)))


def _files_and_test_rnas(task: Task, path: Path | None) -> list[tuple[list[Path], list[Rna]]]:
    """The files of each training set, with the test RNAs to look for there. Exported folds are taken one by one."""
    if path is None:
        return [([], task.test)]
    if path.is_fifo():
        raise UserError(f"{path}: the training sequences are read twice, so they cannot come from a pipe")
    exported = _exported_folds(path / task.name) or _exported_folds(path)
    of_another_task = path.is_dir() and any(map(_exported_folds, path.iterdir()))
    if not exported and not of_another_task:
        return [([path], task.test)]
    parts = []
    for fold in task.folds:
        folder = exported.get(frozenset(fasta_id(rna.id) for rna in fold.test))
        if folder is None:
            raise UserError(f"{path}: it holds exported folds, but not fold {fold.name!r} of task {task.name!r}")
        parts.append(([folder / "train.csv", folder / "validation.csv"], fold.test))
    return parts


def _exported_folds(folder: Path) -> dict[frozenset[str], Path]:
    """The folders that `bench export --folds` wrote in `folder`, by their test RNAs' ids."""
    tests = [path for path in folder.glob("*/test.fa") if path.with_name("train.csv").is_file()]
    return {frozenset(fasta_id(one.id) for one in read_sequences(path)): path.parent for path in tests}
