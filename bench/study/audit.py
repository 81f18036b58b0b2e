"""How close each test RNA is to the RNAs a model trains on, in sequence, structure and family."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import groupby
from typing import Any

from bench.data.leaks.search import neighbours
from bench.data.nearest import nearest
from bench.data.progress import Advance, Say, Ticker, shared_out
from bench.data.splits import clan_of
from bench.data.tasks import Task
from bench.errors import UserError
from bench.results.records import Audit, Nearest
from bench.results.schema import TrainingSet
from bench.results.store import Store, load
from bench.structure import Rna
from bench.structure.dotbracket import nested_brackets

TEST_RNAS_FOR_A_PROCESS = 500  # some seconds of work, which repay starting one
SHORTLIST = 3
TREE_MAX_LENGTH = 1000  # tree edit distance takes time in up to the fourth power of length
DIGITS = 4
_STRUCTURE_COLUMNS = ("nearest_structure", "bracket_distance", "tree_distance")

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
    work = partial(_rows, [{name: one[name] for name in names} for one in sets])
    ticker = Ticker(say, f"{task.name}: comparing RNAs", len(tested) * (len(names) + (task.truth == "pairs")))
    rows = shared_out(work, tested, min(jobs, math.ceil(len(tested) / TEST_RNAS_FOR_A_PROCESS)), ticker)
    rows.sort(key=lambda row: row["id"])
    against = {name: {key: [row[name][key] for row in rows] for key in Nearest.model_fields} for name in names}
    columns = {key: [row.get(key) for row in rows] for key in ("id", *_STRUCTURE_COLUMNS)}
    nearest_sequence = [row["task"]["nearest_sequence"] for row in rows]
    return Audit.model_validate(columns | {"nearest_sequence": nearest_sequence, "against": against})


def on_both_sides(task: Task) -> tuple[int, int]:
    """How many distinct sequences, and clans, some fold both tests and trains on. A lone family counts as a clan."""
    sequences, clans = set(), set()
    for fold in task.folds:
        sequences |= {rna.sequence for rna in fold.test} & {rna.sequence for rna in fold.train}
        clans |= set(map(clan_of, fold.test)) & set(map(clan_of, fold.train))
    return len(sequences), len(clans)


def _rows(sets: list[Sets], tested: list[tuple[int, Rna]], advance: Advance) -> list[Row]:
    """For test RNAs, each with the number of its fold. Those with reactivities have no structure to compare."""
    rows: dict[Rna, Row] = {rna: {"id": rna.id} for _, rna in tested}
    for number, members in groupby(tested, lambda one: one[0]):
        test = [rna for _, rna in members]
        for name, train in sets[number].items():
            for rna, row in zip(test, _by_sequence(test, train, advance), strict=True):
                rows[rna][name] = row
        if test[0].truth == "pairs":
            for rna, found in zip(test, _by_structure(test, sets[number]["task"]), strict=True):
                rows[rna].update(zip(_STRUCTURE_COLUMNS, found, strict=True))
                advance(1)
    return list(rows.values())


def _by_sequence(test: list[Rna], train: list[Rna], advance: Advance) -> Iterator[Row]:
    sequences = [rna.sequence for rna in test]
    families, clans = {rna.family for rna in train}, {rna.clan for rna in train}
    found = nearest(sequences, [rna.sequence for rna in train], 1, advance)
    leaks = neighbours(sequences, (rna.query() for rna in train), leaks_only=True)
    for rna, [index], [distance], neighbour in zip(test, *found, leaks, strict=True):
        # Reactivities are grouped by experiment, which says nothing of an RNA's relatives.
        family_seen = rna.family in families if rna.family and rna.truth == "pairs" else None
        yield {
            "nearest_sequence": train[index].id,
            "identity": round(1 - float(distance), DIGITS),
            "duplicate": rna.sequence == train[index].sequence,
            "family_seen": family_seen,
            "clan_seen": rna.clan in clans if rna.clan else family_seen,
            "leaked": neighbour.leaked,
        }


def _by_structure(test: list[Rna], train: list[Rna]) -> Iterator[tuple[str, float, float | None]]:
    """The least edit distance on brackets, and the least tree distance among the few that are nearest on brackets."""
    owners: dict[str, str] = {}
    for rna in train:
        owners.setdefault(_brackets(rna), rna.id)
    trains, tests = list(owners), list(map(_brackets, test))
    for brackets, indices, distances in zip(tests, *nearest(tests, trains, SHORTLIST), strict=True):
        best, *others = (trains[index] for index in (indices[:1] if distances[0] == 0 else indices))
        tree = None
        if max(map(len, [brackets, best, *others])) <= TREE_MAX_LENGTH:
            tree = tree_distance(*sorted([brackets, best]))
            for other in others:
                could_be_nearer = least_tree_distance(brackets, other) < tree
                if could_be_nearer and (found := tree_distance(*sorted([brackets, other]))) < tree:
                    best, tree = other, found
        yield owners[best], round(float(distances[0]), DIGITS), tree


@lru_cache(maxsize=1 << 16)  # an RNA is in the training sets of several folds
def _brackets(rna: Rna) -> str:
    return nested_brackets(rna.pairs, len(rna.sequence))


def least_tree_distance(first: str, second: str) -> float:
    """A tree's edit costs no less than the same edit of its brackets, but for one that makes a pair with no loop."""
    from rapidfuzz.distance import Levenshtein

    edits = Levenshtein.distance(first, second) - first.count("()") - second.count("()")
    return round(edits / (len(first) + len(second)), DIGITS)


@lru_cache(maxsize=1 << 16)
def tree_distance(first: str, second: str) -> float:
    """ViennaRNA's tree edit distance, over the cost of deleting one structure and inserting the other."""
    import RNA

    if first == second:
        return 0.0
    trees = [RNA.make_tree(RNA.expand_Full(structure)) for structure in (first, second)]
    distance = float(RNA.tree_edit_distance(*trees))
    for tree in trees:
        RNA.free_tree(tree)
    return round(distance / (len(first) + len(second)), DIGITS)
