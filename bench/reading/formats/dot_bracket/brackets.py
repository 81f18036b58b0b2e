"""Dot-bracket files: FASTA-like records, bpRNA's .dbn, and what folding programs print.

`lines` sorts each line into its kind, `blocks` gathers them by RNA, and here each structure becomes a candidate.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bench.reading.file import Document
from bench.reading.formats.dot_bracket.blocks import Block, blocks_of, with_strands_joined
from bench.reading.formats.dot_bracket.lines import Line, classify, structures_within
from bench.reading.formats.dot_bracket.titles import Title, as_alternatives, as_number
from bench.reading.formats.tabular.cells import listed_record
from bench.reading.formats.tabular.columns import has_a_stem
from bench.reading.options import FORMAT_OF, ReadOptions
from bench.reading.record import Record, bracket_record, candidate, faulty, place
from bench.reading.text import numbered_lines
from bench.structure.pairs import has_several_partners, is_knotted

_BARE_NAME = re.compile(r"(?=.*[A-Za-z])(?=.*[\d_])[\w.|/:-]+")


def recognise(document: Document) -> bool:
    """Whether a structure follows a sequence, or stands on a line as no prose would."""
    start = document.lines_to_judge.lstrip()[:1]
    # The parser says what a FASTA file lacks, if the user named it.
    named_fasta = start == ">" and not document.file.contained and document.file.extension[1:] not in FORMAT_OF
    return named_fasta or (bool(start) and has_structure_line(document.lines_to_judge))


def has_structure_line(text: str) -> bool:
    whole = text.strip()
    starts_like_one = whole[0] in ">.("
    length = 0  # of the sequence just above
    for line in _lines(text):
        if length and (line.kind in ("structure", "pairs") or any(structures_within(line.text, 0, length))):
            return True
        stands_alone = line.kind == "structure" and len(line.text) >= 3 and not (line.label or line.note[:1].isalpha())
        if (stands_alone and (starts_like_one or "(" in line.text)) or (line.text == whole and has_a_stem(whole)):
            return True
        length = {"commentary": length, "sequence": len(line.text)}.get(line.kind, 0)
    return False


def parse(document: Document) -> list[Record]:
    blocks = with_strands_joined(blocks_of(_with_bare_names(list(_lines(document.text)))), document)
    found = (record for block in blocks for record in _candidates(block, document))
    return _told_apart(list(as_alternatives(found, only_with_energies=True)), document.options)


def _lines(text: str) -> Iterator[Line]:
    return (classify(number, line) for number, line in numbered_lines(text))


def _with_bare_names(lines: list[Line]) -> list[Line]:
    """In a file with no `>`, a word such as `tRNA_12` above a sequence is its title."""
    names = {
        line.number: line.text
        for line, following in pairwise(lines)
        if line.kind == "commentary" and following.kind == "sequence" and _BARE_NAME.fullmatch(line.text)
    }
    if any(line.kind == "title" for line in lines) or len(set(names.values())) < len(names):
        return lines
    return [line._replace(kind="title") if line.number in names else line for line in lines]


def _candidates(block: Block, document: Document) -> list[Record]:
    title, sequence = block.title or Title(), block.unechoed()
    name = title.first_word
    where = place(document.label, block.line, name)
    if not block.structures:
        return [replace(faulty(name, where, "no structure follows"), aliases=(title.text,))]
    under = Counter(id(one.title) for one in block.structures) if len(block.structures) > 1 else {}
    records = []
    for one in block.structures:
        if one.is_list:
            record = candidate(listed_record, name, sequence, one.text, where, document.options)
        else:
            record = candidate(bracket_record, name, sequence, one.text, where)
        record.line, record.label = one.line, f"{one.label} {one.note}".strip()
        record.aliases, record.energy = (title.text,), as_number(one.note)
        if record.fault and re.fullmatch(r"[.()<>]*[?|x][.()<>?|x]*", one.text) and not one.note:
            record.label = "constraint"
        if one.title and under.get(id(one.title), 1) == 1:  # a title over several structures describes none of them
            record.title = one.title.text
            record.energy = one.title.energy if record.energy is None else record.energy
        records.append(record)
    if sorted(one.is_list for one in block.structures) == [False, True]:
        at = int(block.structures[1].is_list)
        return _drawn_from_list(block.structures[at].text, records[1 - at], document.options) or records
    return records


def _drawn_from_list(pair_list: str, drawn: Record, options: ReadOptions) -> list[Record]:
    """The one structure, if the brackets only draw the list. They tell its index base, and may hide its crossings."""
    for base in (0, 1):
        listed = candidate(listed_record, "", drawn.sequence or "", pair_list, "", ReadOptions(index_base=base))
        same_bases = not (listed.fault or drawn.fault) and set(listed.pairs.flat) == set(drawn.pairs.flat)
        hard_to_draw = same_bases and (is_knotted(listed.pairs).any() or has_several_partners(listed.pairs))
        if listed.agrees_with(drawn) or (hard_to_draw and not is_knotted(drawn.pairs).any()):
            return [replace(drawn, pairs=listed.pairs, assumed_base=base if base == options.index_base == 0 else None)]
    return []


def _told_apart(records: list[Record], options: ReadOptions) -> list[Record]:
    """Where different RNAs share the first word of their titles, their ids are their whole titles."""
    contents: defaultdict[str, set[object]] = defaultdict(set)
    for record in {record.where: record for record in records}.values():
        contents[record.id].add((record.sequence, None if options.structure else record.pairs.tobytes()))
    titles = {record.where: record.aliases[0] for record in reversed(records)}
    for record in records:
        if record.named and len(contents[record.id]) > 1:
            record.id = titles[record.where]
    return records
