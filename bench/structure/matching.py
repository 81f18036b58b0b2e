"""Lining predictions up with the RNAs they are for."""

from collections import Counter
from collections.abc import Sequence

from bench.errors import UserError
from bench.structure.pairs import Pairs
from bench.structure.record import Query, Record, fasta_id


def match_predictions(queries: Sequence[Query], records: Sequence[Record], label: str) -> list[Pairs | None]:
    """Each query's predicted pairs, or None: by id, and failing that by a sequence that only one query has."""
    if len(queries) == len(records) == 1:
        return [checked_pairs(queries[0], records[0])]
    ids = {name for query in queries for name in (query.id, fasta_id(query.id))}
    by_id = {record.id: record for record in records if record.named}
    copies = Counter(query.sequence for query in queries)
    by_sequence: dict[str | None, Record] = {}
    for record in records:
        if not (record.named and record.id in ids):
            by_sequence.setdefault(record.sequence, record)
    matched = [
        by_id.get(query.id)
        or by_id.get(fasta_id(query.id))
        or (by_sequence.get(query.sequence) if copies[query.sequence] == 1 else None)
        for query in queries
    ]
    if not any(matched):
        raise UserError(
            f"{label}: no id in common with the reference, and no sequence either "
            f"(it has ids like {records[0].id!r}; the reference has {queries[0].id!r})"
        )
    return [checked_pairs(query, record) if record else None for query, record in zip(queries, matched, strict=True)]


def checked_pairs(query: Query, record: Record) -> Pairs:
    """A prediction's pairs, once it is clear that they are for this sequence."""
    length = len(query.sequence)
    if record.sequence is not None and record.sequence != query.sequence:
        if len(record.sequence) != length:
            detail = f"{len(record.sequence)} nt against {length}"
        else:
            at = next(k for k in range(length) if record.sequence[k] != query.sequence[k])
            detail = f"{record.sequence[at]} against {query.sequence[at]} at position {at + 1}"
        raise UserError(f"{record.where}: the sequence differs from the reference's for {query.id!r} ({detail})")
    if record.length not in (None, length):
        raise UserError(f"{record.where}: the structure's length is {record.length} but the reference's is {length}")
    if len(record.pairs) and record.pairs.max() >= length:
        raise UserError(f"{record.where}: partner {record.pairs.max() + 1} is out of range 1 to {length}")
    return record.pairs
