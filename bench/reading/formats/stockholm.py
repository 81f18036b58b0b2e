"""Stockholm alignments: each sequence's own SS line and the consensus, projected past its gaps."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from bench.errors import UserError, located
from bench.reading.file import Document
from bench.reading.formats.cells import UNPAIRED
from bench.reading.record import Record, candidate, faulty, place
from bench.reading.text import numbered_lines
from bench.structure.dotbracket import from_brackets
from bench.structure.pairs import Pairs, as_pairs, has_several_partners
from bench.structure.residues import ungapped

_MARK = re.compile(r"\n[ \t]*#(?: ?STOCKHOLM|=GC\s+SS_cons)", re.IGNORECASE)


@dataclass
class Alignment:
    rows: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    structures: dict[str, str] = field(default_factory=dict)
    consensus: dict[str, str] = field(default_factory=dict)  # SS_cons, and further lines such as SS_cons_1
    features: dict[str, str] = field(default_factory=dict)


def recognise(document: Document) -> bool:
    return bool(_MARK.search("\n" + document.lines_to_judge))


def parse(document: Document) -> list[Record]:
    found = alignments(numbered_lines(document.text), document.label)
    records = [record for one in found for name in one.rows for record in _candidates(one, name, document.label)]
    # Rfam puts some sequences into the seeds of two families. Each is an RNA of its own.
    families = Counter(name for name, _ in {(record.id, record.family) for record in records})
    return [replace(one, id=f"{one.id}:{one.family}") if families[one.id] > 1 else one for one in records]


def alignments(lines: Iterable[tuple[int, str]], file: str) -> Iterator[Alignment]:
    alignment = Alignment()
    for number, line in lines:
        match line.split():
            case ["//"] | ["#", "STOCKHOLM", *_]:
                yield alignment
                alignment = Alignment()
            case ["#=GF", tag, value, *_]:
                alignment.features.setdefault(tag, value)
            case ["#=GC", tag, part] if tag.startswith("SS_cons"):
                alignment.consensus[tag] = alignment.consensus.get(tag, "") + part
            case ["#=GR", name, "SS", part]:
                alignment.structures[name] = alignment.structures.get(name, "") + part
            case _ if line.startswith("#"):
                pass
            case [name, part]:
                alignment.rows[name] = alignment.rows.get(name, "") + part
                alignment.lines.setdefault(name, number)
            case _:
                raise UserError(f"{place(file, number)}: expected a name and an aligned sequence")
    yield alignment


def _candidates(alignment: Alignment, name: str, file: str) -> Iterator[Record]:
    line, features = alignment.lines[name], alignment.features
    where = place(file, line, name)
    own = {"SS": alignment.structures[name]} if name in alignment.structures else {}
    if not (own or alignment.consensus):
        yield faulty(name, where, "the alignment has neither SS_cons nor an SS line for this sequence")
    family = features.get("AC") or features.get("ID")
    for label, layers in (("#=GR SS", own), ("#=GC SS_cons", alignment.consensus)):
        if layers:
            record = candidate(_projected, name, alignment.rows[name], layers, where)
            yield replace(record, family=family, clan=features.get("CL"), line=line, label=label)


def _projected(name: str, row: str, layers: dict[str, str], where: str) -> Record:
    with located(where):
        columns = as_pairs(np.concatenate([_paired_columns(layer, len(row)) for layer in layers.values()]))
        if has_several_partners(columns):
            raise UserError(
                f"the further SS_cons lines ({', '.join(layers)}) give a column two partners, so they may be "
                "alternatives and not pseudoknots; remove the lines that do not belong to the structure"
            )
        sequence, pairs = ungapped(row, columns)
    return Record(name, sequence, pairs, len(sequence), where)


def _paired_columns(structure: str, width: int) -> Pairs:
    if len(structure) != width:
        raise UserError(f"the structure's length is {len(structure)} but the aligned sequence's is {width}")
    return from_brackets(structure, UNPAIRED)
