"""What one cell of a table, or one field of a line, holds: brackets, a list of pairs or a sequence."""

import re

import numpy as np

from bench.errors import UserError, located
from bench.reading.options import ReadOptions
from bench.reading.record import Record
from bench.structure.dotbracket import from_brackets
from bench.structure.pairs import Pairs, as_pairs, from_partners
from bench.structure.residues import BREAKS, clean_sequence, is_clean, is_mostly_bases, ungapped, without_breaks

# What is not a dot: WUSS's kinds of loop, residues missing from a 3D model, and RNAfold's G-quadruplexes.
UNPAIRED = ".,:_-~+"

_SYMBOLS = r".()\[\]{}<>,:_~&+;?|-"
_USUAL_BRACKETS = re.compile(rf"(?=.*[.()\[\]{{}}<>?:])[A-Fa-fx{_SYMBOLS}]+")
_DIGIT = re.compile(r"\d")
_POSITION = r"\s*-?\d{1,9}\s*"
_PAIR = rf"[\[(]{_POSITION}[,; ]{_POSITION}[\])]"
_TRIPLE = rf"[\[(]{_POSITION}[,; ]{_POSITION}[,; ]{_POSITION}[\])]"  # the third is the level of pseudoknot
_LISTS = {width: re.compile(rf"(?=[\[({{])(?:{item}|[\[\](){{}}\s,;])*+") for width, item in ((2, _PAIR), (3, _TRIPLE))}
# By far the commonest form, which has a fast path.
_PLAIN_LIST = re.compile(r"\[(?:(?:\[\d{1,9}, ?\d{1,9}\]|\(\d{1,9}, ?\d{1,9}\))(?:, ?)?)++\]", re.ASCII)
_AS_SPACES = str.maketrans("[](),", "     ")
_DASHED_PAIRS = re.compile(r"(?:\d{1,9}-\d{1,9}\b[\s,;]*)++")
# How Python, data frames and NumPy wrap a list and its numbers: array([...]), np.int64(7), 7.0, "7".
_WRAPPERS = re.compile(r"np\.u?int\d+\((\d+)\)|(\d+)\.0*(?![\d.])|['\"]|\b(?:array|tensor|set)\b|dtype=[\w.]+")
_NUMBER = re.compile(
    r"[\[({'\"]*(?:[a-z.]+\d*\(\[?)?(?:[-+−]?[\d.]+(?:e[-+]?\d+)?|nan?|none|null|)[\])}'\"]*", re.IGNORECASE
)
_WITH_ENERGY = re.compile(rf"([A-Za-z{_SYMBOLS}]*[.()]{{3}}[A-Za-z{_SYMBOLS}]*)\s+[(\[]?\s*([-+]?\d+\.\d+)\s*[)\]]?")
_LETTER_LIST = re.compile(r"\[\s*(?:['\"].['\"][\s,]*)+\]")
_TRUTH = re.compile(r"true|truth|gt|ref|reference|target|native|labels?|known|gold|actual|experimental")
_STEM = re.compile(r"\(\([.()\[\]]*\.\.\)")
_TWO_NUMBERS = re.compile(r"[\[(](\d{1,6}), ?(\d{1,6})[\])]")
_PARTNERS = re.compile(r"[\[(\s]*(?:-?\d{1,9}\b[\s,;]*){3,}+[\])\s,]*")


def text_of(cell: object) -> str:
    """NaN is how data frames say "empty", and a list of single letters stands for the letters."""
    if cell is None or cell != cell:
        return ""
    text = str(cell).strip()
    return "".join(re.findall(r"['\"](.)['\"]", text)) if text[:1] == "[" and _LETTER_LIST.fullmatch(text) else text


def names_the_truth(name: str) -> bool:
    """Whether a label suggests the true structure. Too weak a hint to choose by, it only ever leads to a refusal."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return any(_TRUTH.fullmatch(word.lower()) for word in words) and "pred" not in name.lower()


def is_brackets(word: str) -> bool:
    """Tells a structure from a word, even one with a fault in it that should be reported."""
    if _USUAL_BRACKETS.fullmatch(word):
        return True
    if not re.search(r"[()\[\]{}<>]", word):
        return False
    others = re.sub(f"[{_SYMBOLS}]", "", word)
    letters_pair_up = others.isalpha() and sorted(others) == sorted(others.swapcase())
    return letters_pair_up or len(others) <= len(word) / 2


def holds_sequence(text: str) -> bool:
    return len(text) >= 5 and is_mostly_bases(text) and not _DIGIT.search(text)


def holds_structure(text: str) -> bool:
    if is_pair_list(text):
        return text[1:].lstrip()[:1] in "[(]a" or len(re.findall(r"\d+", text)) > 3  # not one span, such as (1, 76)
    if _DIGIT.search(text):
        partners = _listed_partners(text)
        return len(partners[0]) > 0 if partners else bool(_WITH_ENERGY.fullmatch(text))
    return len(text) >= 3 and is_brackets(text) and not re.search(r"\s", text)


def has_a_stem(cell: object) -> bool:
    """Whether stacked pairs, as brackets or positions, stand anywhere in a cell, which may then be a structure."""
    text = str(cell)
    if _STEM.search(text):
        return True
    pairs = {(int(i), int(j)) for i, j in _TWO_NUMBERS.findall(text)}
    return any((i + 1, j - 1) in pairs for i, j in pairs)


def holds_numbers(text: str) -> bool:
    """A flat list of numbers, of which some may be missing."""
    words = re.split(r"[\s,;]+", text[:200])
    return (
        len(words) >= 3 and sum(map(bool, map(_NUMBER.fullmatch, words))) >= len(words) - 1 and not is_pair_list(text)
    )


def is_pair_list(text: str) -> bool:
    return _listed_numbers(text) is not None


def _listed_numbers(text: str) -> tuple[str, int] | None:
    """A list of pairs without wrappers such as `array(...)`, and how many numbers each of its items has."""
    if re.fullmatch(r"\[\s*\]|set\(\)", text):
        return "", 2
    if not _DIGIT.search(text):
        return None
    if _DASHED_PAIRS.fullmatch(text):
        return text.replace("-", " "), 2
    if not _LISTS[2].fullmatch(text):
        text = _unwrapped(text)
    is_whole = sum(map(text.count, "[({")) == sum(map(text.count, "])}"))
    return next(((text, width) for width, pattern in _LISTS.items() if is_whole and pattern.fullmatch(text)), None)


def cell_record(name: str, sequence: str, cell: object, where: str, options: ReadOptions) -> Record:
    text = text_of(cell)
    if not text:
        raise UserError(f"{where}: the structure is empty; write [] for no pairs, or leave the row out")
    is_text = isinstance(cell, str) or text != str(cell)
    if is_text and not _DIGIT.search(text) and not (text[0] in "[s" and is_pair_list(text)):
        return bracket_record(name, sequence, "".join(text.split()), where)
    if "." in text and (drawn := _WITH_ENERGY.fullmatch(text)):
        return bracket_record(name, sequence, drawn[1], where)
    return listed_record(name, sequence, text, where, options)


def bracket_record(name: str, sequence: str, structure: str, where: str) -> Record:
    with located(where):
        if len(structure) == len(sequence) and is_clean(sequence):  # nearly every record
            return Record(name, sequence, from_brackets(structure, UNPAIRED), len(sequence), where, bool(name))
        bases = clean_sequence(sequence)
        structure = _without_breaks(structure, sequence)
        columns = without_breaks(sequence)
        if len(structure) == len(columns):
            bases, pairs = ungapped(columns, from_brackets(structure, UNPAIRED))
        elif len(structure) == len(bases) or not sequence:  # gaps in the sequence alone, or no sequence
            pairs = from_brackets(structure, UNPAIRED)
        else:
            raise UserError(f"the structure's length is {len(structure)} but the sequence's is {len(columns)}")
    return Record(name, bases or None, pairs, len(bases or structure), where, bool(name))


def _without_breaks(structure: str, sequence: str) -> str:
    """Where the sequence marks its strand breaks too, it says which they are: a + may also be a quadruplex."""
    if len(structure) != len(sequence):
        return structure.replace("&", "").replace(";", "")
    if sequence.isalpha():
        return structure
    return "".join(symbol for symbol, base in zip(structure, sequence, strict=True) if base not in BREAKS)


def listed_record(name: str, sequence: str, text: str, where: str, options: ReadOptions) -> Record:
    """From pairs or from partners. Positions count an alignment's gaps, but not the breaks between strands."""
    with located(where):
        columns = without_breaks(sequence)
        length, base = len(columns) or None, None
        if partners := _listed_partners(text):
            pairs, length = partners
            if len(columns) not in (0, length):
                raise UserError(f"it lists partners for {length} bases but the sequence has {len(columns)}")
        else:
            pairs, base = _listed_pairs(text, length, options.counts_from()), options.base_in_doubt()
        sequence, pairs = ungapped(columns, pairs)
    return Record(name, sequence or None, pairs, len(sequence) or length, where, bool(name), assumed_base=base)


def _listed_partners(text: str) -> tuple[Pairs, int] | None:
    """The pairs and the length, from one partner for each base. ViennaRNA's pair tables start with their length."""
    if _PLAIN_LIST.fullmatch(text) or not _PARTNERS.fullmatch(text := _unwrapped(text)):
        return None
    numbers = np.array(re.findall(r"-?\d+", text), dtype=np.int64)
    for partners in (numbers, numbers[1:])[: 1 + (numbers[0] == len(numbers) - 1)]:
        if (pairs := from_partners(partners)) is not None:
            return pairs, len(partners)
    return None


def _unwrapped(text: str) -> str:
    return _WRAPPERS.sub(lambda found: found[1] or found[2] or "", text)


def _listed_pairs(text: str, length: int | None, base: int) -> Pairs:
    if _PLAIN_LIST.fullmatch(text):
        return as_pairs(np.fromstring(text.translate(_AS_SPACES), np.int64, sep=" ").reshape(-1, 2), length, base)
    if listed := _listed_numbers(text):
        items = np.array(re.findall(r"-?\d+", listed[0]), dtype=np.int64).reshape(-1, listed[1])
        if listed[1] == 2 or items[:, 2].min() == 0:  # levels start at 0; the lengths of stems would not
            return as_pairs(items[:, :2], length, base)
    raise UserError(
        f"{text[:30]!r} is neither brackets nor a list of (i, j) pairs, nor of partners that name each other"
    )
