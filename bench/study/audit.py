"""How close each test RNA is to the RNAs a model trains on, in sequence, structure and family."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from bench.data.leaks.search import neighbours
from bench.data.nearest import nearest
from bench.data.splits import clan_of
from bench.data.tasks import Task
from bench.errors import UserError
from bench.results.records import Audit, Nearest
from bench.results.schema import TrainingSet
from bench.results.store import Store, load
from bench.structure import Rna
from bench.study.distances import DIGITS, STRUCTURE_COLUMNS, nearest_structures
from bench.study.progress import Advance, Say, Ticker, shared_out

TEST_RNAS_FOR_A_PROCESS = 500  # some seconds of work, which repay starting one

Row = dict[str, Any]
Sets = dict[TrainingSet, list[Rna]]


def stored_audit(task: Task, store: Store, say: Say, *, force: bool = False, jobs: int = 1) -> Audit:
    """The task's audit from the results folder, measured first if it is not there in full or `force` is set."""
    path = store.audit_path(task.name, task.folds_hash)
    if path.is_file() and not force:
        try:
            found = load(path, Audit)
        except UserError as error:
            raise UserError(f"{error}; --force measures it again") from None
        if found.against["task"].leaked is not None:  # an audit without that column is measured again
            return found
    say(f"{task.name}: measuring how close the test RNAs are to the training RNAs")
    found = audit(task, say, jobs)
    store.save(path, found)
    return found


def audit(task: Task, say: Say = print, jobs: int = 1) -> Audit:
    if not all(fold.train for fold in task.folds):
        raise UserError(f"task {task.name!r} has no training RNAs to audit against; --train FILE names your own")
    sets: list[Sets] = [{"task": one.train, "probe": task.probe_train(one), "pool": one.pool} for one in task.folds]
    names = [name for name in sets[0] if name == "task" or any(len(one[name]) != len(one["task"]) for one in sets)]
    tested = [(number, rna) for number, fold in enumerate(task.folds) for rna in fold.test]
    work = partial(_rows, [{name: one[name] for name in names} for one in sets], task.truth == "pairs")
    ticker = Ticker(say, f"{task.name}: comparing RNAs", len(tested) * (len(names) + (task.truth == "pairs")))
    rows = shared_out(work, tested, min(jobs, math.ceil(len(tested) / TEST_RNAS_FOR_A_PROCESS)), ticker)
    rows.sort(key=lambda row: row["id"])
    against = {name: {key: [row[name][key] for row in rows] for key in Nearest.model_fields} for name in names}
    columns = {key: [row.get(key) for row in rows] for key in ("id", *STRUCTURE_COLUMNS)}
    nearest_sequence = [row["task"]["nearest_sequence"] for row in rows]
    return Audit.model_validate(columns | {"nearest_sequence": nearest_sequence, "against": against})


def on_both_sides(task: Task) -> tuple[int, int]:
    """How many distinct sequences, and clans, some fold both tests and trains on. A lone family counts as a clan."""
    sequences, clans = set(), set()
    for fold in task.folds:
        sequences |= {rna.sequence for rna in fold.test} & {rna.sequence for rna in fold.train}
        clans |= set(map(clan_of, fold.test)) & set(map(clan_of, fold.train))
    return len(sequences), len(clans)


def _rows(sets: list[Sets], has_pairs: bool, tested: list[tuple[int, Rna]], advance: Advance) -> list[Row]:
    """For test RNAs, each with the number of its fold. Those with reactivities have no structure to compare."""
    rows: dict[str, Row] = {rna.id: {"id": rna.id} for _, rna in tested}
    for number in sorted({number for number, _ in tested}):
        test = [rna for fold, rna in tested if fold == number]
        for name, train in sets[number].items():
            for rna, row in zip(test, _by_sequence(test, train, has_pairs, advance), strict=True):
                rows[rna.id][name] = row
        if has_pairs:
            for rna, row in zip(test, nearest_structures(test, sets[number]["task"]), strict=True):
                rows[rna.id] |= row
                advance(1)
    return list(rows.values())


def _by_sequence(test: list[Rna], train: list[Rna], has_pairs: bool, advance: Advance) -> Iterator[Row]:
    sequences = [rna.sequence for rna in test]
    families, clans = {rna.family for rna in train}, {rna.clan for rna in train}
    found = nearest(sequences, [rna.sequence for rna in train], 1, advance)
    leaks = neighbours(sequences, (rna.query() for rna in train), leaks_only=True)
    for rna, [index], [distance], neighbour in zip(test, *found, leaks, strict=True):
        # Reactivities are grouped by experiment, which says nothing of an RNA's relatives.
        family_seen = rna.family in families if rna.family and has_pairs else None
        yield {
            "nearest_sequence": train[index].id,
            "identity": round(1 - float(distance), DIGITS),
            "duplicate": rna.sequence == train[index].sequence,
            "family_seen": family_seen,
            "clan_seen": rna.clan in clans if rna.clan else family_seen,
            "leaked": neighbour.leaked,
        }
