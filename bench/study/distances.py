"""Edit distances between structures."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from bench.data.nearest import nearest
from bench.structure import Rna
from bench.structure.dotbracket import nested_brackets

SHORTLIST = 3
TREE_MAX_LENGTH = 1000  # tree edit distance takes time in up to the fourth power of length
DIGITS = 4
STRUCTURE_COLUMNS = ("nearest_structure", "bracket_distance", "tree_distance")


def nearest_structures(test: Sequence[Rna], train: Sequence[Rna]) -> Iterator[dict[str, Any]]:
    """The least edit distance on brackets, and the least tree distance among the few that are nearest on brackets."""
    owners: dict[str, str] = {}
    for rna in train:
        owners.setdefault(nested_brackets(rna.pairs, len(rna.sequence)), rna.id)
    trains = list(owners)
    tests = [nested_brackets(rna.pairs, len(rna.sequence)) for rna in test]
    for brackets, indices, distances in zip(tests, *nearest(tests, trains, SHORTLIST), strict=True):
        distance = float(distances[0])
        shortlist = [trains[index] for index in (indices[:1] if distance == 0 else indices)]
        best, tree = shortlist[0], None
        if max(map(len, [brackets, *shortlist])) <= TREE_MAX_LENGTH:
            for other in shortlist:
                if tree is None or _least_tree_distance(brackets, other) < tree:
                    found = tree_distance(*sorted([brackets, other]))
                    best, tree = (other, found) if tree is None or found < tree else (best, tree)
        yield dict(zip(STRUCTURE_COLUMNS, (owners[best], round(distance, DIGITS), tree), strict=True))


def _least_tree_distance(first: str, second: str) -> float:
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
