"""How close each test RNA is to the RNAs a model trains on, in sequence, structure and family."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bench.data.tasks import Fold, Task
from bench.errors import UserError
from bench.results.records import Audit, Nearest
from bench.results.schema import TrainingSet
from bench.results.store import Store, load
from bench.structure import Rna
from bench.structure.dotbracket import nested_brackets

SHORTLIST = 3
TREE_MAX_LENGTH = 1000  # tree edit distance takes time in up to the fourth power of length
_DIGITS = 4
_ROWS_AT_ONCE = 1000


def stored_audit(task: Task, store: Store, say: Callable[[str], None]) -> Audit:
    path = store.audit_path(task.name, task.folds_hash)
    if path.is_file():
        return load(path, Audit)
    say(f"{task.name}: measuring how close the test RNAs are to the training RNAs")
    store.save(path, found := audit(task))
    return found


def audit(task: Task) -> Audit:
    if not all(fold.train for fold in task.folds):
        raise UserError(f"task {task.name!r} has no training RNAs to audit against")
    training_sets: dict[TrainingSet, Callable[[Fold], list[Rna]]] = {
        "task": lambda fold: fold.train,
        "probe": task.probe_train,
        "pool": lambda fold: fold.pool,
    }
    against, nearest_sequence = {}, {}
    for name, training in training_sets.items():
        if name == "task" or any(len(training(fold)) != len(fold.train) for fold in task.folds):
            against[name], nearest_sequence[name] = _by_sequence(task, training)
    by_structure = {rna.id: row for fold in task.folds for rna, row in zip(fold.test, _by_structure(fold), strict=True)}
    names, brackets, trees = zip(*(by_structure[rna.id] for rna in task.test), strict=True)
    return Audit(
        id=[rna.id for rna in task.test],
        nearest_sequence=nearest_sequence["task"],
        nearest_structure=list(names),
        bracket_distance=list(brackets),
        tree_distance=list(trees),
        against=against,
    )


def _closest(tests: Sequence[str], trains: Sequence[str], count: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """For each test string, the `count` nearest training strings, and their edit distance over the longer length."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    indices, distances = [], []
    for start in range(0, len(tests), _ROWS_AT_ONCE):
        matrix = cdist(tests[start : start + _ROWS_AT_ONCE], trains, scorer=Levenshtein.normalized_distance, workers=-1)
        order = matrix.argmin(axis=1)[:, None] if count == 1 else np.argsort(matrix, axis=1, kind="stable")[:, :count]
        indices.append(order)
        distances.append(np.take_along_axis(matrix, order, axis=1))
    return np.vstack(indices), np.vstack(distances)


def _by_sequence(task: Task, training: Callable[[Fold], list[Rna]]) -> tuple[Nearest, list[str]]:
    rows = {}
    for fold in task.folds:
        train = training(fold)
        families, clans = {rna.family for rna in train}, {rna.clan for rna in train}
        indices, distances = _closest([rna.sequence for rna in fold.test], [rna.sequence for rna in train], 1)
        for rna, (index,), (distance,) in zip(fold.test, indices, distances, strict=True):
            family_seen = rna.family in families if rna.family else None
            clan_seen = rna.clan in clans if rna.clan else family_seen
            identity = round(1 - float(distance), _DIGITS)
            rows[rna.id] = identity, rna.sequence == train[index].sequence, family_seen, clan_seen, train[index].id
    identity_, duplicate, family_seen_, clan_seen_, names = map(
        list, zip(*(rows[rna.id] for rna in task.test), strict=True)
    )
    return Nearest(identity=identity_, duplicate=duplicate, family_seen=family_seen_, clan_seen=clan_seen_), names


def _by_structure(fold: Fold) -> list[tuple[str, float, float | None]]:
    """The nearest structure's id, the least edit distance on brackets, and the least tree distance on the shortlist."""
    owners: dict[str, str] = {}
    for rna in fold.train:
        owners.setdefault(nested_brackets(rna.pairs, len(rna.sequence)), rna.id)
    trains, tests = list(owners), [nested_brackets(rna.pairs, len(rna.sequence)) for rna in fold.test]
    rows: list[tuple[str, float, float | None]] = []
    for test, indices, distances in zip(tests, *_closest(tests, trains, SHORTLIST), strict=True):
        shortlist = [trains[index] for index in indices[: 1 if distances[0] == 0 else None]]
        if max(map(len, [test, *shortlist])) > TREE_MAX_LENGTH:
            tree, best = None, shortlist[0]
        else:
            tree, best = min(((tree_distance(test, other), other) for other in shortlist), key=lambda item: item[0])
        rows.append((owners[best], round(float(distances[0]), _DIGITS), tree))
    return rows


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
    return round(distance / (len(first) + len(second)), _DIGITS)
