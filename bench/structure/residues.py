"""What the characters of a sequence mean, which is the same in every format."""

import re

import numpy as np

from bench.errors import UserError
from bench.structure.pairs import MAX_LENGTH, Pairs, check_length

NUCLEOTIDES = "ACGUTRYSWKMBDHVN"
GAPS = ".-_~"  # columns of an alignment
BREAKS = "&+;"  # between the strands of a complex
# Pseudouridine is a U. Inosine derives from A but pairs like G, so programs write either.
# X is how the PDB writes any other residue.
_PARENTS = {"T": "U", "P": "U", "Ψ": "U", "I": "N", "X": "N"}

_AS_RNA = str.maketrans(_PARENTS | dict.fromkeys(GAPS + BREAKS, ""))
_UNKNOWN = re.compile(f"[^{NUCLEOTIDES}{NUCLEOTIDES.lower()}PpΨψIiXx{re.escape(GAPS + BREAKS)}]")
_CLEAN = re.compile("[ACGUN]+")
_CODES = re.compile(f"[{NUCLEOTIDES}]+", re.IGNORECASE)


def is_clean(text: str) -> bool:
    """Whether it is all A, C, G, U and N, as most sequences are, and not too long."""
    return len(text) <= MAX_LENGTH and bool(_CLEAN.fullmatch(text))


def clean_sequence(text: str) -> str:
    """Upper case, with U for T and parents for modified bases, and without gaps or strand breaks."""
    if is_clean(text):
        return text
    if stray := _UNKNOWN.search(text):
        raise UserError(f"{stray.group()!r} at position {stray.start() + 1} of the sequence is no nucleotide code")
    sequence = text.upper().translate(_AS_RNA)
    check_length(len(sequence))
    return sequence


def lenient_sequence(text: str) -> str:
    """As clean_sequence, for one that is only searched: it may be of any length, and an unknown letter is N."""
    return _UNKNOWN.sub("N", text).upper().translate(_AS_RNA)


def without_breaks(text: str) -> str:
    return text if text.isalpha() else text.translate(dict.fromkeys(map(ord, BREAKS)))


def ungapped(aligned: str, columns: Pairs) -> tuple[str, Pairs]:
    """The clean sequence, and pairs of columns as pairs of its bases. A pair with a gap is dropped."""
    sequence = clean_sequence(aligned)
    if len(sequence) == len(aligned):
        return sequence, columns
    is_base = np.array([symbol not in GAPS + BREAKS for symbol in aligned])
    return sequence, (np.cumsum(is_base) - 1)[columns[is_base[columns].all(axis=1)]]


def is_mostly_bases(text: str) -> bool:
    """Tells a sequence from a word, even one with a fault in it that should be reported."""
    letters = text.upper().translate(_AS_RNA | {ord("P"): "P"})
    return sum(map(letters.count, "ACGU")) > 0.6 * len(letters)


def is_sequence(word: str) -> bool:
    return is_mostly_bases(word) or (bool(_CODES.fullmatch(word.strip(GAPS))) and not word.istitle())  # as `Truth` is
