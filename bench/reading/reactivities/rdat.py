"""RDAT, the format of the RNA Mapping Database, through its makers' `rdat_kit`."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from bench.errors import UserError, located
from bench.reading.file import Document
from bench.reading.naming import number_repeats
from bench.reading.reactivities.profile import Profile, placed, with_missing
from bench.reading.tables.table import Row, Table
from bench.structure.residues import clean_sequence

_MUTATION = re.compile(r"([ACGUT])(-?\d+)([ACGUTXN])", re.IGNORECASE)  # X is any other base
_ANNOTATION = re.compile(r"(?:(ANNOTATION_DATA|DATA_ANNOTATION)[:\s]\s*(\d+)|ANNOTATION\b)(.*)")


def recognise(document: Document) -> bool:
    return document.file.extension == ".rdat" or document.opening.lstrip().startswith("RDAT_VERSION")


def parse(document: Document) -> Iterator[Profile]:
    """A profile for each row of data. Its annotations act as a table's columns, so `select` chooses among rows."""
    preamble, *constructs = re.split(r"(?m)^(?=[ \t]*NAME\b)", document.text)
    for text in constructs or [""]:
        rdat = _load(preamble + text, document.label)
        for name, construct in rdat.constructs.items():
            rows: list[Row] = []
            for number, data in enumerate(construct.data, 1):
                annotations = (rdat.annotations | data.annotations).items()
                notes = {key: " ".join(dict.fromkeys(map(str.strip, values))) for key, values in annotations}
                if notes.get("datatype", "REACTIVITY").upper().split(":")[0] == "REACTIVITY":
                    where = f"{document.label}, id {name!r}, row {number}"
                    rows.append(Row(where, notes | {"row": number, "values": data.values}))
            with located(f"{document.label}, id {name!r}"):
                _check_letters(text, construct)
            if len(constructs) == 1 and (document.file.contained or not name):
                name = document.file.path.stem
            rows = Table(rows, document.options).selected(document.label).rows if rows else []
            profiles = [_profile(construct, dict(row.cells), name, row.where) for row in rows]
            number_repeats(profiles, [row.cells["row"] for row in rows])
            yield from profiles


def _load(text: str, label: str) -> Any:
    """The library would take errors for values, and keep only a last line of annotations, parted at tabs alone."""
    from rdat_kit import RDATFile

    lines: dict[object, str] = {}
    for number, line in enumerate(map(str.strip, text.split("\n"))):
        if notes := _ANNOTATION.fullmatch(line):
            head = f"{notes[1]}:{notes[2]}" if notes[1] else "ANNOTATION"
            lines[head] = lines.get(head, head) + re.sub(r"\s+(?=\w+:)", "\t", notes[3])
        elif not re.match(r"\w+_ERROR|COMMENT", line):
            lines[number] = line
    stream = io.StringIO("\n".join(lines.values()))
    stream.name = label
    rdat = RDATFile()
    try:
        rdat.load(stream)
    except (AttributeError, LookupError, NameError, TypeError, ValueError) as error:
        raise UserError(f"{label}: cannot read it as RDAT ({str(error)[:100]})") from None
    return rdat


def _first_position(construct: Any) -> int:
    return int(getattr(construct, "offset", 0)) + 1


def _check_letters(text: str, construct: Any) -> None:
    """SEQPOS names each base beside its number, which shows whether OFFSET is right. The library drops the names."""
    seqpos = "".join(re.findall(r"^\s*SEQPOS(.*)", text, re.MULTILINE))
    for base, position in re.findall(r"([ACGUTacgut])(-?\d+)", seqpos):
        _index_of(base, int(position), clean_sequence(construct.sequence), construct, "SEQPOS")


def _index_of(base: str, position: int, sequence: str, construct: Any, what: str) -> int:
    index = position - _first_position(construct)
    found = sequence[index] if 0 <= index < len(sequence) else "no base"
    if found not in (clean_sequence(base), "N"):
        raise UserError(f"{what} has {base}{position}, but by OFFSET the sequence has {found} there")
    return index


def _profile(construct: Any, row: dict[str, Any], name: str, where: str) -> Profile:
    with located(where):
        sequence = clean_sequence(row.get("sequence") or construct.sequences.get(row["row"]) or construct.sequences[0])
        values, first = with_missing(row["values"]), _first_position(construct)
        if positions := construct.seqpos:
            within = [position for position in positions if position - first < len(sequence)]
            shortened = "sequence" in row and len(within) == len(values)  # as a transcript is, while it grows
            values = placed(values, within if shortened else positions, first, len(sequence))
        for mutation in [] if "sequence" in row else re.split(r"[\s,;:]+", row.get("mutation", "WT")):
            if change := _MUTATION.fullmatch(mutation):
                index = _index_of(change[1], int(change[2]), sequence, construct, "its mutation")
                base = clean_sequence(change[3].upper().replace("X", "N"))
                sequence = sequence[:index] + base + sequence[index + 1 :]
                if base == "N":  # the row's reads were chosen for a change there, so its value is no measurement
                    values[index : index + 1] = np.nan
            elif mutation.upper() != "WT":
                raise UserError(f"the mutation {mutation!r} is not of the form G12C; annotate the row's sequence")
    return Profile(name, sequence, where=where, values=values, length=len(values), reagent=row.get("modifier"))
