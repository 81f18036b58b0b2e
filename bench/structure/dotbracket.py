"""Dot-bracket strings, with `[] {} <>` and `Aa` to `Zz` for pseudoknots."""

from string import ascii_lowercase, ascii_uppercase

import numpy as np

from bench.errors import UserError
from bench.structure.pairs import Pairs, check_length, has_several_partners

OPENING = "([{<" + ascii_uppercase
CLOSING = ")]}>" + ascii_lowercase
_OTHER_END = dict(zip(CLOSING + OPENING, OPENING + CLOSING, strict=True))


def from_brackets(structure: str, unpaired: str = ".") -> Pairs:
    """The pairs of a dot-bracket string. Of `<>`, and of a letter's two cases, whichever comes first opens.

    >>> from_brackets("([.)]").tolist(), from_brackets(">a.<A").tolist()
    ([[0, 3], [1, 4]], [[0, 3], [1, 4]])
    """
    check_length(len(structure))
    ends: list[int] = []  # each pair's first base and then its second
    rounds: list[int] = []  # where in `ends` the second base of each open pair belongs
    waiting = {"(": rounds, "[": [], "{": []}
    for position, symbol in enumerate(structure):
        if symbol == ".":
            continue
        if symbol == ")" and rounds:
            ends[rounds.pop()] = position
        elif symbol == "(":  # as the next branch would, but sooner
            ends += position, 0
            rounds.append(len(ends) - 1)
        elif symbol in waiting or (symbol in _OTHER_END and _OTHER_END[symbol] not in waiting):
            ends += position, 0
            waiting.setdefault(symbol, []).append(len(ends) - 1)
        elif stack := waiting.get(_OTHER_END.get(symbol, "")):
            ends[stack.pop()] = position
        elif symbol in _OTHER_END:
            raise UserError(_unbalanced(symbol, position, "closes nothing"))
        elif symbol not in unpaired:
            raise UserError(f"{symbol!r} at position {position + 1} is no structure symbol")
    for symbol, stack in waiting.items():
        if stack:
            raise UserError(_unbalanced(symbol, ends[stack[-1] - 1], "is never closed"))
    return np.array(ends, dtype=np.int64).reshape(-1, 2)


def _unbalanced(symbol: str, position: int, fault: str) -> str:
    note = " (letters are pseudoknot brackets, and no other structure symbol)" if symbol.isalpha() else ""
    return f"unbalanced brackets: {symbol!r} at position {position + 1} {fault}{note}"


def is_balanced(structure: str) -> bool:
    return all(
        structure.count(opens) == structure.count(closes) for opens, closes in zip(OPENING, CLOSING, strict=True)
    )


def to_brackets(pairs: Pairs, length: int) -> str:
    """A dot-bracket string.

    >>> to_brackets(from_brackets("<(.>)"), 5)
    '([.)]'
    """
    if has_several_partners(pairs):
        raise UserError("a base with several partners cannot be written in brackets")
    brackets = _drawn(pairs, length, len(OPENING))
    if length - brackets.count(".") < pairs.size:
        raise UserError(f"the structure needs more than {len(OPENING)} kinds of bracket")
    return brackets


def nested_brackets(pairs: Pairs, length: int) -> str:
    """Round brackets alone: from 5' to 3', a pair is dropped if it crosses or shares a base with one kept.

    >>> nested_brackets(from_brackets("(([.)).]"), 8)
    '((..))..'
    """
    return _drawn(pairs, length, 1)


def to_compact(pairs: Pairs, length: int) -> str:
    """Brackets where they can hold the structure, otherwise 1-based pairs.

    >>> to_compact(np.array([[0, 4], [0, 5]]), 6)
    '1-5 1-6'
    """
    try:
        return to_brackets(pairs, length)
    except UserError:
        return " ".join(f"{i}-{j}" for i, j in (pairs + 1).tolist())


def from_compact(structure: str) -> Pairs:
    if not structure[:1].isdigit():
        return from_brackets(structure)
    return np.array(structure.replace("-", " ").split(), dtype=np.int64).reshape(-1, 2) - 1


def _drawn(pairs: Pairs, length: int, kinds: int) -> str:
    """From 5' to 3', each pair takes the first kind of bracket that it does not cross, if its bases are still free."""
    symbols = ["."] * length
    brackets: list[tuple[str, str, list[int]]] = [(OPENING[kind], CLOSING[kind], []) for kind in range(kinds)]
    for i, j in pairs.tolist():
        for opening, closing, ends in brackets:  # the ends of its pairs that are still open
            while ends and ends[-1] < i:
                ends.pop()
            if symbols[i] == "." and (not ends or j < ends[-1]):
                ends.append(j)
                symbols[i], symbols[j] = opening, closing
                break
    return "".join(symbols)
