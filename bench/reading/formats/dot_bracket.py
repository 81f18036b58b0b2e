"""Dot-bracket files: FASTA-like records, bpRNA's .dbn, and what folding programs print.

`lines` sorts each line into its kind. Here they are gathered into a block for each RNA, and each structure of a block
becomes a candidate.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bench.errors import UserError
from bench.reading.file import Document
from bench.reading.formats.cells import bracket_record, has_a_stem, listed_record
from bench.reading.formats.lines import (
    Line,
    Title,
    as_alternatives,
    as_number,
    classify,
    is_letter_brackets,
    structures_within,
)
from bench.reading.options import ReadOptions
from bench.reading.record import Record, candidate, faulty, place
from bench.reading.text import first_word, numbered_lines
from bench.structure.dotbracket import is_balanced
from bench.structure.pairs import has_several_partners, is_knotted
from bench.structure.residues import lenient_sequence

_BARE_NAME = re.compile(r"(?=.*[A-Za-z])(?=.*[\d_])[\w.|/:-]+")
_STRAND = re.compile(r"(?:(?P<complex>\S+?)[_ .:-])?(?:strand|chain)[_ ](?P<strand>\w+)", re.IGNORECASE)


def recognise(document: Document) -> bool:
    """Whether a structure follows a sequence, or stands on a line as no prose would."""
    start = document.lines_to_judge.lstrip()[:1]
    # The parser says what a FASTA file lacks, if the user named it.
    named_fasta = start == ">" and not document.file.contained and not document.file.named_format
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
    blocks = _with_strands_joined(_blocks(_with_bare_names(list(_lines(document.text)))), document)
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


@dataclass
class StructureLine:
    line: int
    title: Title | None  # the nearest above it
    text: str = ""
    label: str = ""  # what stands before it, or else on the line above
    note: str = ""
    is_list: bool = False


@dataclass
class Block:
    line: int
    title: Title | None = None
    sequence: str = ""
    structures: list[StructureLine] = field(default_factory=list)

    @property
    def lacks(self) -> int:
        """How many symbols the last structure, if it is wrapped over several lines, is still short of."""
        last = self.structures[-1] if self.structures else None
        return max(0, len(self.sequence) - len(last.text)) if last and not (last.note or last.is_list) else 0

    def has(self, sequence: str) -> bool:
        return len(sequence) == len(self.sequence) and lenient_sequence(sequence) == lenient_sequence(self.sequence)

    def takes(self, sequence: str) -> bool:
        """Whether a sequence line belongs here: it may follow its structure, and under a title repeat or wrap."""
        if not self.structures or not self.title:
            return not self.structures or (not self.sequence and len(sequence) == len(self.structures[0].text))
        return not self.sequence or self.has(sequence) or not (self.structures[0].note or self.structures[0].is_list)

    def add_structure(self, line: Line, title: Title | None, heading: str) -> str:
        """Start a structure with this line, or continue a wrapped one. Returns the rest of the line."""
        last = self.structures[-1] if self.structures else None
        if last and not self.sequence:  # with no length to go by, only whole lines of one length stand alone
            wraps = not last.note and not (len(last.text) == len(line.text) and is_balanced(last.text))
        else:
            wraps = self.lacks > 0
        if not (last and wraps and title is last.title and line.kind != "pairs" and not line.label):
            has_words = any(map(str.isalpha, line.label + line.note))
            last = StructureLine(line.number, title, label=line.label or ("" if has_words else heading))
            last.is_list = line.kind == "pairs"
            self.structures.append(last)
        fields = list(line.fields)
        while fields and not 0 < len(self.sequence) <= len(last.text):
            last.text += fields.pop(0)
        last.note = " ".join([line.note, *fields]).strip()
        return last.note

    def unechoed(self) -> str:
        """Some programs print their input, and then the sequence again with its structure."""
        half = len(self.sequence) // 2
        given, echo = self.sequence[:half], self.sequence[half:]
        fits = any(len(one.text) == half for one in self.structures)
        return given if fits and lenient_sequence(given) == lenient_sequence(echo) else self.sequence


def _blocks(lines: Sequence[Line]) -> list[Block]:
    blocks: list[Block] = []
    title, heading = None, ""
    for at, line in enumerate(lines):
        block = blocks[-1] if blocks else Block(0)
        rest = line.note  # the text that may hold further structures
        if line.kind == "title":
            title, rest = Title.of(line.text), line.text
            following = (lines[below] for below in range(at + 1, len(lines)) if lines[below].kind != "commentary")
            if not _continues(block, title, next(following, line)):
                blocks.append(block := Block(line.number, title))
        elif is_letter_brackets(line.text) and len(line.text) <= block.lacks:
            rest = block.add_structure(line, title, heading)
        elif line.kind == "commentary":
            rest = line.text
        elif line.kind == "sequence":
            if not (blocks and block.takes(line.text)):
                blocks.append(block := Block(line.number))
                title = None
            if not block.has(line.text) or (not block.structures and lines[at - 1].kind == "sequence"):  # no echo
                block.sequence += line.text
        elif line.kind == "pairs" or not _is_ornament(line, block):
            if not (block.title or block.sequence):
                blocks.append(block := Block(line.number))
            rest = block.add_structure(line, title, heading)
        for found in structures_within(rest, line.number, len(block.sequence)) if rest else ():
            if not (block.title or block.sequence):
                blocks.append(block := Block(line.number))
            block.structures.append(StructureLine(line.number, title, found.text, found.label, found.note))
        heading = line.text if line.kind == "commentary" and line.text[0].isalpha() else ""
    if len(blocks) > 1 and not (blocks[0].title or blocks[0].sequence):  # no RNA of its own, but the first one's rival
        blocks[1].structures[:0] = blocks[0].structures
        return blocks[1:]
    return blocks


def _continues(block: Block, title: Title, following: Line) -> bool:
    """A title starts no RNA if it heads a structure for the last sequence, or repeats a title that awaits one."""
    same_title = block.title is not None and first_word(block.title.text) == first_word(title.text)
    if block.sequence and following.kind == "structure":
        return same_title or not block.structures or len(following.text) == len(block.sequence)
    return same_title and not block.structures


def _is_ornament(line: Line, block: Block) -> bool:
    """Whether a line is mere decoration, such as a few dots after an energy has ended the structure."""
    ended = bool(block.structures and block.structures[-1].note)
    return ended and len(line.text) < len(block.sequence) / 2 and "(" not in line.text


def _with_strands_joined(blocks: list[Block], document: Document) -> Iterator[Block]:
    """A complex that is written strand by strand, under titles such as `>strand_A`, is one RNA."""
    if any(block.title and "[whole]" in block.title.text for block in blocks):  # DSSR then gives each chain again
        blocks = [block for block in blocks if not (block.title and "[chain]" in block.title.text)]
    for name, strands in _complexes(blocks):
        # In a folder, `strand_A` alone cannot be an id. Anywhere, a pair between strands says that they are one.
        are_open = (not is_balanced(one.text) for strand in strands for one in strand.structures)
        if len(strands) == 1 or not (any(are_open) or (document.file.contained and not name)):
            yield from strands
            continue
        if len({len(strand.structures) for strand in strands}) > 1:
            raise UserError(
                f"{place(document.label, strands[0].line)}: its strands have different numbers of structures"
            )
        parts = zip(*(strand.structures for strand in strands), strict=True)
        joined = [replace(one[0], title=None, text="".join(part.text for part in one)) for one in parts]
        yield Block(strands[0].line, Title(name), "".join(strand.sequence for strand in strands), joined)


def _complexes(blocks: list[Block]) -> list[tuple[str, list[Block]]]:
    """Runs of different strands of one complex. Any other block stands alone."""
    runs: list[tuple[str, list[Block]]] = []
    seen: set[str] = set()
    for block in blocks:
        whole = block.structures and len(block.structures[0].text) == len(block.sequence)
        title = _STRAND.fullmatch(block.title.text) if block.title and whole else None
        name = (title["complex"] or "") if title else ""
        if not (title and seen and runs[-1][0] == name and title["strand"] not in seen):
            runs.append((name, []))
            seen = set()
        runs[-1][1].append(block)
        if title:
            seen.add(title["strand"])
    return runs


def _candidates(block: Block, document: Document) -> list[Record]:
    title, sequence = block.title or Title(), block.unechoed()
    name = first_word(title.text)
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
