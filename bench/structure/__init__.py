"""Base pairs, and the files that hold them."""

from bench.structure.dotbracket import from_brackets, to_brackets
from bench.structure.matching import match_predictions
from bench.structure.pairs import Pairs, as_pairs
from bench.structure.reader import read
from bench.structure.record import Query, ReadOptions, Record, Rna

__all__ = [
    "Pairs",
    "Query",
    "ReadOptions",
    "Record",
    "Rna",
    "as_pairs",
    "from_brackets",
    "match_predictions",
    "read",
    "to_brackets",
]
