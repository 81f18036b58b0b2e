"""Finding pairs that are all off by one: real pairs are mostly AU, GC or GU, and their neighbours mostly are not."""

from collections.abc import Iterable, Sequence

import numpy as np

from bench.errors import UserError
from bench.reading.record import Record
from bench.structure.pairs import Pairs, base_advice, end_to_end, is_canonical

# About 9 in 10 real pairs are canonical, and about 4 in 10 of those beside them.
_NEARLY_ALL = 0.75
_LEAST_GAIN = 0.2
_FEWEST_CANONICAL_GAINED = 4  # each makes the shifted reading some ten times as likely
_FEW_PAIRS = 30  # a weak model's may gain so by chance, and then the shift must also find a further true pair
_FEWEST_SHARED_GAINED = 10  # more than one helix, which a model may well misplace
_TIMES_AS_MANY_SHARED = 4


def evidence_of_shift(
    shift: int, sequences: Sequence[str], structures: Sequence[Pairs], others: Sequence[Pairs] = ()
) -> str:
    """Why these RNAs' pairs seem to belong `shift` bases further on, or nothing if they don't.

    `others` are other structures of the same RNAs. They can tell even where the sequences are unknown, and all N.
    """
    line, lengths = f"{'-'.join(sequences)}-", np.array(list(map(len, sequences)))
    pairs = end_to_end(structures, lengths)
    now, then = (int(is_canonical(line, pairs + step).sum()) for step in (0, shift))
    if then < now:
        return ""
    known = end_to_end(others, lengths) @ [len(line), 1] if others else np.empty(0, int)
    shared_now, shared_then = (int(np.isin((pairs + step) @ [len(line), 1], known).sum()) for step in (0, shift))
    gained, least = shared_then - shared_now, _LEAST_GAIN * len(pairs)
    if len(pairs) <= _FEW_PAIRS and len(known) and gained <= 0:
        return ""
    if then - now >= max(_FEWEST_CANONICAL_GAINED, least) and then >= _NEARLY_ALL * len(pairs):
        return f"{now:,} of {len(pairs):,} pairs are canonical as read, and {then:,} once shifted by one"
    if gained >= max(_FEWEST_SHARED_GAINED, least) and shared_then >= _TIMES_AS_MANY_SHARED * shared_now:
        return (
            f"{shared_now:,} of {len(pairs):,} pairs are on both sides as read, and {shared_then:,} once shifted by one"
        )
    return ""


def check_counting(
    base: int, label: str, sequences: Sequence[str], structures: Sequence[Pairs], others: Sequence[Pairs] = ()
) -> None:
    """Refuse pairs that were read as counting from `base`, and seem to count from the other number."""
    if evidence := evidence_of_shift(1 if base else -1, sequences, structures, others):
        raise UserError(f"{label}: the pairs seem to count from {1 - base} ({evidence}); {base_advice(1 - base)}")


def check_index_base(records: Iterable[Record], label: str) -> None:
    """`check_counting` for the records that have a sequence, and whose pairs came as a list."""
    if listed := [record for record in records if record.sequence and record.assumed_base is not None]:
        sequences, structures = [one.sequence or "" for one in listed], [one.pairs for one in listed]
        check_counting(listed[0].assumed_base or 0, label, sequences, structures)
