"""Seeded orders, subsets and folds. Each depends on ids alone, never on the order of the input."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from bench.errors import UserError
from bench.structure import Rna

DEFAULT_FOLDS = 5
MOST_SINGLE_GROUP_FOLDS = 20

Group = tuple[str, str]  # (level, name), so that a lone RNA never collides with a family of the same name


def rank(seed: int, *parts: str) -> str:
    return hashlib.sha256("|".join([str(seed), *parts]).encode()).hexdigest()


def ranked(rnas: Iterable[Rna], seed: int) -> list[Rna]:
    return sorted(rnas, key=lambda rna: rank(seed, rna.id))


def family_of(rna: Rna) -> Group:
    """An RNA with no family is a family of one."""
    return ("family", rna.family) if rna.family else ("rna", rna.id)


def clan_of(rna: Rna) -> Group:
    """A family with no clan is a clan of one."""
    return ("clan", rna.clan) if rna.clan else family_of(rna)


def by_family(rnas: Iterable[Rna]) -> dict[Group, list[Rna]]:
    families = defaultdict(list)
    for rna in rnas:
        families[family_of(rna)].append(rna)
    return dict(sorted(families.items()))


def from_each_family(rnas: Sequence[Rna], size: int | None) -> list[Rna]:
    """Up to `size` of the ranked `rnas`, the next of each family in turn, still in rank order."""
    in_turn = [rna.id for turn in zip_longest(*by_family(rnas).values()) for rna in turn if rna]
    taken = set(in_turn[:size])
    return [rna for rna in rnas if rna.id in taken]


def hold_out(rnas: Sequence[Rna], seed: int, *, whole_families: bool) -> tuple[list[Rna], list[Rna]]:
    """(train, validation): a tenth of the RNAs, or families until they make up a tenth."""
    group = family_of if whole_families else lambda rna: ("rna", rna.id)
    sizes = Counter(map(group, rnas))
    if len(sizes) < 2:
        raise UserError(f"training needs at least two {'families' if whole_families else 'RNAs'}, one to validate on")
    held: set[Group] = set()
    wanted = max(1, len(rnas) // 10)
    for candidate in sorted(sizes, key=lambda key: rank(seed, "validation", key[1]))[:-1]:
        if wanted > 0:
            held.add(candidate)
            wanted -= sizes[candidate]
    return [rna for rna in rnas if group(rna) not in held], [rna for rna in rnas if group(rna) in held]


def kfold(rnas: Sequence[Rna], count: int | None) -> dict[str, str]:
    """id -> fold, dealing the ranked `rnas` round."""
    return {rna.id: str(index % (count or DEFAULT_FOLDS)) for index, rna in enumerate(rnas)}


def group_folds(rnas: Sequence[Rna], group: Callable[[Rna], Group], count: int | None, seed: int) -> dict[str, str]:
    """id -> fold, with each group whole: a fold each when they are few, else largest first into the smallest fold."""
    sizes = Counter(map(group, rnas))
    names = {key: key[1] for key in sizes}
    # A fold's name is published, and an id may be private.
    names |= {
        key: f"unlabelled-{number}" for number, key in enumerate(sorted(key for key in sizes if key[0] == "rna"), 1)
    }
    if count is None and len(set(names.values())) == len(sizes) <= MOST_SINGLE_GROUP_FOLDS:
        return {rna.id: names[group(rna)] for rna in rnas}
    totals = [0] * (count or DEFAULT_FOLDS)
    fold = {}
    for key in sorted(sizes, key=lambda key: (-sizes[key], rank(seed, *key))):
        fold[key] = totals.index(min(totals))
        totals[fold[key]] += sizes[key]
    return {rna.id: str(fold[group(rna)]) for rna in rnas}


def content_hash(rnas: Iterable[Rna]) -> str:
    """Stands for the ids, sequences and truths of `rnas`, in order."""
    state = hashlib.sha256()
    for rna in rnas:
        state.update(f"{len(rna.id)}|{rna.id}|{rna.sequence}|{len(rna.pairs)}|".encode())
        state.update(rna.pairs.astype("<i4").tobytes())
        if rna.reactivity is not None:
            state.update(repr(rna.reactivity.tolist()).encode())  # not its bytes, since NaN has many
    return state.hexdigest()[:16]


def crossover_groups(rnas: Sequence[Rna], least_size: int, seed: int) -> list[list[Rna]]:
    """Clans, or else families, with enough distinct sequences, in a seeded order. Each is now its RNAs' family."""
    groups: defaultdict[str, dict[str, Rna]] = defaultdict(dict)
    for rna in rnas:
        if name := rna.clan or rna.family:
            groups[name].setdefault(rna.sequence, replace(rna, family=name))
    in_order = sorted(groups, key=lambda name: rank(seed, name))
    return [list(groups[name].values()) for name in in_order if len(groups[name]) >= least_size]
