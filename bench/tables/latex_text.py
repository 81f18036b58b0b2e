"""Text and cells in LaTeX."""

import re
import textwrap
import unicodedata
from functools import lru_cache

from bench.tables.columns import Cell, Column

_LONGEST_LINE = 34  # letters of a name or note, before it wraps

_GREEK = {
    letter: rf"$\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_ESCAPES = str.maketrans(
    {symbol: rf"\{symbol}" for symbol in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
    | {"–": "--", "’": "'", "“": "``", "”": "''", "′": "$'$"}
    | {"−": "$-$", "×": r"$\times$", "±": r"$\pm$", "≥": r"$\geq$", "≤": r"$\leq$"}
    | {"†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}", "‖": r"$\|$"}
    | _GREEK
)
_EMPHASIS = {"best": r"\textbf", "tied": r"\underline"}


@lru_cache(maxsize=4096)  # a table of scores repeats the same few hundred texts
def escaped(text: str) -> str:
    return text.translate(_ESCAPES).replace(r" \%", r"\,\%")


def wrapped(text: str, width: int = _LONGEST_LINE) -> list[str]:
    return [text] if len(text) <= width else textwrap.wrap(text, width)


def stacked(lines: list[str], column: Column, anchor: str = "t") -> str:
    """Lines above one another in one cell."""
    if len(lines) == 1:
        return lines[0]
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment(column)}@{{}}}}{body}\end{{tabular}}"


def alignment(column: Column) -> str:
    return "r" if column.numeric else "l"


def _number(text: str) -> str:
    """With true minus signs."""
    return escaped(re.sub(r"-(?=\d)", "−", text) if "-" in text else text)


def small_print(cell: Cell, *, intervals: bool) -> list[str]:
    """The lines beneath a cell's text, not yet escaped."""
    lines = [cell.interval] if cell.interval and intervals else []
    return lines + [line for detail in cell.details for line in wrapped(detail)]


def cell_text(column: Column, cell: Cell, *, intervals: bool) -> str:
    write = _number if column.numeric else escaped
    lines = [write(line) for line in wrapped(cell.text)] or [""]
    if cell.standing:
        lines[-1] = f"{_EMPHASIS[cell.standing]}{{{lines[-1]}}}"
    if cell.mark:
        lines[-1] += rf"\textsuperscript{{{escaped(cell.mark)}}}"
    if cell.tag:
        lines[-1] += rf" {{\tiny ({escaped(cell.tag)})}}"
    lines += [rf"\noalign{{\vskip-1pt}}\tiny {write(line)}" for line in small_print(cell, intervals=intervals)]
    return stacked(lines, column)
