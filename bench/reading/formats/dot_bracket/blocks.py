"""Gathering the lines of a dot-bracket file into one block for each RNA."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bench.errors import UserError
from bench.reading.file import Document
from bench.reading.formats.dot_bracket.lines import Line, is_letter_brackets, structures_within
from bench.reading.formats.dot_bracket.titles import Title
from bench.reading.record import place
from bench.structure.dotbracket import is_balanced
from bench.structure.residues import lenient_sequence

_STRAND = re.compile(r"(?:(?P<complex>\S+?)[_ .:-])?(?:strand|chain)[_ ](?P<strand>\w+)", re.IGNORECASE)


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


def blocks_of(lines: Sequence[Line]) -> list[Block]:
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
    same_title = block.title is not None and block.title.first_word == title.first_word
    if block.sequence and following.kind == "structure":
        return same_title or not block.structures or len(following.text) == len(block.sequence)
    return same_title and not block.structures


def _is_ornament(line: Line, block: Block) -> bool:
    """Whether a line is mere decoration, such as a few dots after an energy has ended the structure."""
    ended = bool(block.structures and block.structures[-1].note)
    return ended and len(line.text) < len(block.sequence) / 2 and "(" not in line.text


def with_strands_joined(blocks: list[Block], document: Document) -> Iterator[Block]:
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
