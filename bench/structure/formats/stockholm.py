"""Stockholm alignments: each sequence gets its own SS line, or the consensus, projected past its gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from bench.errors import UserError
from bench.structure.dotbracket import from_brackets
from bench.structure.record import Record, clean_sequence, located, place
from bench.structure.text import numbered_lines

_GAPS = ".-_~"
_WUSS_UNPAIRED = ".,:_-~"
_MARK = re.compile(r"^\s*(?:# ?STOCKHOLM|#=GC\s+SS_cons)", re.MULTILINE | re.IGNORECASE)


@dataclass
class _Alignment:
    rows: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    structures: dict[str, str] = field(default_factory=dict)
    consensus: str = ""
    features: dict[str, str] = field(default_factory=dict)


def recognise(text: str) -> bool:
    return bool(_MARK.search(text))


def parse(text: str, file: str) -> Iterator[Record]:
    alignment = _Alignment()
    for number, line in [*numbered_lines(text), (0, "//")]:
        match line.split():
            case ["//"] | ["#", "STOCKHOLM", *_]:
                yield from (_project(alignment, name, file) for name in alignment.rows)
                alignment = _Alignment()
            case ["#=GF", tag, value, *_]:
                alignment.features.setdefault(tag, value)
            case ["#=GC", "SS_cons", part]:
                alignment.consensus += part
            case ["#=GR", name, "SS", part]:
                alignment.structures[name] = alignment.structures.get(name, "") + part
            case _ if line.startswith("#"):
                pass
            case [name, part]:
                alignment.rows[name] = alignment.rows.get(name, "") + part
                alignment.lines.setdefault(name, number)
            case _:
                raise UserError(f"{place(file, number)}: expected a name and an aligned sequence")


def _project(alignment: _Alignment, name: str, file: str) -> Record:
    where = place(file, alignment.lines[name], name)
    row, structure = alignment.rows[name], alignment.structures.get(name, alignment.consensus)
    with located(where):
        if not structure:
            raise UserError("the alignment has neither SS_cons nor an SS line for this sequence")
        if len(structure) != len(row):
            raise UserError(f"the structure's length is {len(structure)} but the aligned sequence's is {len(row)}")
        columns = from_brackets(structure, _WUSS_UNPAIRED)
        sequence = clean_sequence("".join(symbol for symbol in row if symbol not in _GAPS))
    is_base = np.array([symbol not in _GAPS for symbol in row])
    pairs = (np.cumsum(is_base) - 1)[columns[is_base[columns].all(axis=1)]]
    features = alignment.features
    family = features.get("AC") or features.get("ID")
    return Record(name, sequence, pairs, len(sequence), where, family=family, clan=features.get("CL"))
