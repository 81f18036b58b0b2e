"""Lining predictions up with the RNAs they are for. An id is a hint, and the sequence is the evidence."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar, cast

from bench.errors import UserError
from bench.reading.choosing import choose
from bench.reading.options import PredictionOptions
from bench.reading.record import Matrix, Record
from bench.structure.rna import Query, fasta_id

Found = TypeVar("Found", bound=Record)
Groups = Sequence[Sequence[Found]]  # each holds all that goes under one id

Item = TypeVar("Item")

_NUMBERED_ADVICE = "; if they are numbered in the reference's order, rename each after the RNA in that place"
_ENDING = re.compile(r"(?:[._-][A-Za-z]+|\.\d+)$")  # what a program may add to a name: `_bpp`, `.fasta`, `.37`


def match(
    queries: Sequence[Query], records: Sequence[Found], label: str, options: PredictionOptions
) -> list[Found | None]:
    """Each query's record: by id, then by another name that the record goes by, then by sequence."""

    keyed = ((one.id if one.named and not isinstance(one, Matrix) else f"{one.id} {one.where}", one) for one in records)
    groups = list(_index(keyed).values())
    in_order = [group[0].sequence for group in groups] == [query.sequence for query in queries]
    if len(queries) == len(groups) == 1 or (in_order and not any(record.named for record in records)):
        return [_the_one([group], query, options) for group, query in zip(groups, queries, strict=True)]
    matched = _by_id(queries, groups)
    for by_other_means in (_by_alias, _by_sequence):
        if left := [query for query in queries if query.id not in matched]:
            taken = set(map(id, chain(*matched.values())))
            matched |= by_other_means(left, [group for group in groups if id(group) not in taken], queries)
    if not matched:
        raise UserError(
            f"{label}: no id in common with the reference, and no sequence either "
            f"(it has ids like {records[0].id!r}; the reference has {queries[0].id!r})"
            + (_NUMBERED_ADVICE if all(re.search(r"(?<!\d)\d{1,7}$", one.id) for one in records) else "")
        )
    position = {id(group): number for number, group in enumerate(groups)}  # so that a refusal shows the file's first
    found = sorted((one for one in queries if one.id in matched), key=lambda one: position[id(matched[one.id][0])])
    picked = {query.id: _the_one(matched[query.id], query, options) for query in found}
    return [picked.get(query.id) for query in queries]


def _index(keyed: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    index: defaultdict[str, list[Item]] = defaultdict(list)
    for key, item in keyed:
        if not index[key] or index[key][-1] is not item:
            index[key].append(item)
    return dict(index)


def _the_one(groups: Groups[Found], query: Query, options: PredictionOptions) -> Found:
    first, *others = found = list(chain(*groups))
    if type(first) is Record:
        return cast(Found, choose(found, options))
    if other := first.first_unlike(others):
        raise UserError(
            f"{first.where} and {other.where} are both for {query.id!r}; keep one, "
            "or name the one that counts with columns or select (--column, --select)"
        )
    return first


def _by_id(queries: Sequence[Query], groups: Groups[Found]) -> dict[str, Groups[Found]]:
    ids = {query.id for query in queries}
    index = _index((group[0].id, group) for group in groups if group[0].named)
    # Beside `x_predicted`, `x` may be the truth, so both are candidates for x.
    strangers = (group for name, named in index.items() if name not in ids for group in named)
    rivals = _index((_ENDING.sub("", group[0].id), group) for group in strangers)
    # An RNA that counts once for each of its families or reagents has the ids `x:one` and `x:other`.
    parts = Counter((query.id.rpartition(":")[0], query.sequence) for query in queries)
    matched: dict[str, Groups[Found]] = {}
    for query in queries:
        whole = query.id.rpartition(":")[0]
        names = (query.id, fasta_id(query.id), *([whole, fasta_id(whole)] if parts[whole, query.sequence] > 1 else []))
        if own := next(filter(None, map(index.get, names)), None):
            others = rivals.get(query.id, [])
            matched[query.id] = own + [one for one in others if one not in own and one[0].sequence == query.sequence]
    return matched


def _spelling(name: str) -> str:
    """A name as it survives being made a file's name."""
    return re.sub(r"%[0-9A-F]{2}|[\s/\\|:*?\"<>]", "_", unicodedata.normalize("NFC", name))


def _names(record: Record, *, endings: bool) -> Iterator[str]:
    """Every name that a record goes by. With `endings`, also each without what a program added, such as `_bpp`."""
    own = (record.id, *record.id.split()[:1]) if record.named else ()
    for name in (*own, *record.aliases):
        yield name
        while endings and (ending := _ENDING.search(name)):
            name = name[: ending.start()]
            yield name


def _by_alias(left: Sequence[Query], groups: Groups[Found], queries: Sequence[Query]) -> dict[str, Groups[Found]]:
    no_id_fits = len(left) == len(queries)
    index = _index((_spelling(name), group) for group in groups for name in _names(group[0], endings=no_id_fits))
    spellings = Counter(_spelling(query.id) for query in queries)
    matched: dict[str, Groups[Found]] = {}
    for query in left:
        named = index.get(_spelling(query.id), []) if spellings[_spelling(query.id)] == 1 else []
        if fitting := [group for group in named if difference(group[0].sequence, query.sequence) is None]:
            matched[query.id] = fitting
    return matched


def _by_sequence(left: Sequence[Query], groups: Groups[Found], queries: Sequence[Query]) -> dict[str, Groups[Found]]:
    index = _index((group[0].sequence, group) for group in groups if group[0].sequence)
    # `x:1M7` and `x:DMS` are one RNA, measured twice.
    copies = Counter(
        sequence for _, sequence in {(one.id.rpartition(":")[0] or one.id, one.sequence) for one in queries}
    )
    matched: dict[str, Groups[Found]] = {}
    for query in left:
        if not (found := index.get(query.sequence)):
            continue
        unnamed = not any(group[0].named for group in found)
        # A prediction under a name that fits none of several RNAs with this sequence may be for any one of them.
        for_all_copies = unnamed or len(found) >= copies[query.sequence]
        if copies[query.sequence] == 1 or (for_all_copies and _are_alike(found)):
            matched[query.id] = found
        elif unnamed:
            raise UserError(
                f"{found[0][0].where}: several RNAs share the sequence of {query.id!r}, and the predictions for it "
                "differ; give the predictions their ids"
            )
    return matched


def _are_alike(groups: Groups[Found]) -> bool:
    def same(one: Record, other: Record) -> bool:
        return one.agrees_with(other) or bool(one.fault and other.fault)

    return all(len(group) == len(groups[0]) and all(map(same, groups[0], group)) for group in groups[1:])


def difference(predicted: str | None, reference: str) -> str | None:
    """How two sequences differ, or None. An N agrees with any base: programs write it for codes that they lack."""
    if predicted is None or predicted == reference:
        return None
    if len(predicted) != len(reference):
        return f"{len(predicted)} nt against {len(reference)}"
    for position, (theirs, ours) in enumerate(zip(predicted, reference, strict=True), 1):
        if theirs != ours and "N" not in (theirs, ours):
            return f"{theirs} against {ours} at position {position}"
    return None
