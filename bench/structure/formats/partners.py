"""What CT and BPSEQ share: one line per base, with its number and its partner's."""

from bench.errors import UserError
from bench.structure.pairs import as_pairs, check_length
from bench.structure.record import Record, clean_sequence, located, place

BaseLine = tuple[int, int, str, int]  # line number, position, base, partner


def partner_record(name: str, lines: list[BaseLine], file: str, start: int) -> Record:
    """A pair counts if either of its bases lists it: that is how a base gets several partners."""
    where = place(file, start, name)
    with located(where):
        check_length(len(lines))
        sequence = clean_sequence("".join(base for _, _, base, _ in lines))
    for expected, (number, position, _, partner) in enumerate(lines, 1):
        if position != expected:
            raise UserError(f"{place(file, number)}: expected base {expected} but found base {position}")
        if not 0 <= partner <= len(lines):
            raise UserError(f"{place(file, number)}: partner {partner} is out of range 0 to {len(lines)}")
        if partner == position:
            raise UserError(f"{place(file, number)}: base {position} is paired with itself")
    pairs = as_pairs([(position, partner) for _, position, _, partner in lines if partner], len(lines), base=1)
    return Record(name, sequence, pairs, len(lines), where, bool(name))
