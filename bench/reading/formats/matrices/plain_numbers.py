"""Matrices as text: L rows of L numbers, or rows of `i j p`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from bench.errors import UserError, failing
from bench.reading.matrix import Cells, Given, check_side
from bench.reading.text import numbered_lines
from bench.structure import Floats

_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|\.\d+|nan?|inf)"
_IS_NUMBER = re.compile(_NUMBER, re.IGNORECASE)
_MOST_TITLE_LINES = 30
_WIDEST_LIST = 7  # columns: an index, an id, two positions, their bases and a probability

Row = tuple[int, list[str]]  # a line's number and its cells


def _last_row(text: str) -> list[str]:
    lines = (line.strip() for line in reversed(text.rstrip().rsplit("\n", _MOST_TITLE_LINES)))
    rows = (_cells(line) for line in lines if not line.startswith(("#", "%", ">")))
    return next(filter(any, rows), [])


def recognise(text: str) -> bool:
    """Whether it ends in a long row of numbers, or in two positions and a number, with or without a label."""
    row = _last_row(text)
    numbers = [float(cell) for cell in row if _IS_NUMBER.fullmatch(cell)]
    if len(row) > 5 and all(map(_IS_NUMBER.fullmatch, filter(None, row[1:]))):  # a data frame leaves NaN's cell empty
        return True
    header = _cells(text.lstrip().partition("\n")[0].lower())
    has_few_words = len(list(filter(None, row))) <= len(numbers) + 1 or {"i", "j"} <= set(header)
    return has_few_words and len(numbers) >= 3 and sum(number % 1 == 0 for number in numbers) >= 2


def is_narrow(text: str) -> bool:
    """Whether it has so few columns that it is a list of `i j p`, and no real RNA's grid."""
    return len(list(filter(None, _last_row(text)))) <= _WIDEST_LIST


def may_hold_several(text: str) -> bool:
    """Whether it has `>name` lines, empty lines or a column of ids, any of which may separate several matrices."""
    return bool(re.search(r">|\n\s*\n\s*\d", text)) or (is_narrow(text) and len(_last_row(text)) > 3)


def parse(text: str, base: int) -> Iterator[tuple[str, Given]]:
    """Each matrix with its name, which is empty unless a `>name` line or a column of ids gives one."""
    titles = [line[1:].strip() for line in re.findall(r"^[ \t]*(>.*)", text, re.MULTILINE)]
    sections: list[list[Row]] = [[]]
    for number, line in numbered_lines(text):
        if line.startswith(">"):
            sections.append([])
        elif not line.startswith(("#", "%")) and any(cells := _cells(line)):
            sections[-1].append((number, cells))
    for title, rows in zip(titles or [""], sections[1:] or sections, strict=True):
        yield from _section(title, rows, base)


def _cells(line: str) -> list[str]:
    line = line.replace('"', "")
    if ";" in line:
        return [cell.strip() for cell in line.replace(",", ".").split(";")]
    if "\t" in line and ",\t" not in line:
        return line.replace(",", ".").split()
    return [cell.strip() for cell in line.split(",")] if "," in line else line.split()


def _holds_numbers(cells: list[str]) -> bool:
    """Two are enough, so that a damaged row is reported and not taken for a header."""
    numbers = islice(filter(_IS_NUMBER.fullmatch, cells), 2)
    return len(cells) >= 3 and len(list(numbers)) == 2


def _section(title: str, rows: list[Row], base: int) -> Iterator[tuple[str, Given]]:
    start = next((index for index, (_, cells) in enumerate(rows) if _holds_numbers(cells)), len(rows))
    if start > _MOST_TITLE_LINES:
        raise UserError(f"no row of numbers among the first {_MOST_TITLE_LINES} lines")
    above, rows = [cells for _, cells in rows[:start]], rows[start:]
    is_square = len(rows) > _WIDEST_LIST and len(rows[-1][1]) == len(rows)  # whose last column may be all NaN
    if not is_square and not any(cells[-1] for _, cells in rows):  # a delimiter ends each row
        rows = [(number, cells[:-1]) for number, cells in rows]
    header = [cell.lower() for cell in above[-1]] if above else []
    width = len(rows[-1][1]) if rows else 3
    if not (width == 3 or {"i", "j"} <= set(header) or (4 <= width <= _WIDEST_LIST and _is_list(header, rows))):
        yield title, _grid(rows)
        return
    names, columns = _roles(header if len(header) == width else [""] * width, rows)
    lists: defaultdict[str, list[Row]] = defaultdict(list, {} if names is not None else {title: []})
    for number, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise UserError(f"line {number} has {len(cells)} cells where the others have {width}")
        lists[title if names is None else cells[names]].append((number, [cells[column] for column in columns]))
    yield from ((name, _list(above, listed, base)) for name, listed in lists.items())


def _is_list(header: list[str], rows: list[Row]) -> bool:
    """Whether words in its header or cells show that a narrow table is a list, and no very short RNA's grid."""
    return bool(_text_columns(rows)) or any(re.search("[a-z]{2}|p", name) for name in header)


def _is_fraction(cell: str) -> bool:
    return bool(_IS_NUMBER.fullmatch(cell)) and float(cell) % 1 != 0


def _text_columns(rows: list[Row]) -> list[int]:
    return [at for _, cells in rows[-1:] for at, cell in enumerate(cells) if cell and not _IS_NUMBER.fullmatch(cell)]


def _roles(header: list[str], rows: list[Row]) -> tuple[int | None, list[int]]:
    """The column of ids, if any, and those of i, j and the probability: by their names, or else by their cells."""
    columns = list(range(len(header)))
    if len(columns) > 3 and any(header) and not header[0]:  # a data frame's index
        del columns[0]
    texts = _text_columns(rows)
    ids = [at for at in columns if re.search("id$|name$", header[at])]
    ids = ids or [at for at in texts if not re.search("nt|base", header[at])]
    names = (ids or columns)[0] if len(columns) > 3 and (ids or len(columns) - len(texts) > 3) else None
    columns = [at for at in columns if at != names and at not in texts] if len(columns) > 3 else columns
    positions = [at for at in columns if header[at] in ("i", "j")]
    values = [at for at in columns if at not in positions]
    named = [at for at in values if re.match(r"p\b|p_?ij|prob|bpp|score|-log", header[at])]
    fractions = [at for at in values if any(_is_fraction("".join(cells[at : at + 1])) for _, cells in rows)]
    values = named or fractions or values[-1:]
    positions = positions or [at for at in columns if at not in values]
    if len(values) != 1 or len(positions) != 2:
        raise UserError("cannot tell which columns are the two positions and the probability; call them i, j and p")
    return names, [*positions, *values]


def _numbers(rows: list[Row], width: int) -> Floats:
    numbers = np.empty((len(rows), width))
    for index, (number, cells) in enumerate(rows):
        if len(cells) < width or any(cells[width:]):
            raise UserError(f"line {number} has {len(cells)} numbers where the others have {width}")
        with failing(f"line {number}: a cell is not a number", ValueError):
            numbers[index] = [float("nan" if cell in ("", "NA") else cell) for cell in cells[:width]]
    return numbers


def _list(above: list[list[str]], rows: list[Row], base: int) -> Cells:
    numbers = _numbers(rows, 3)
    positions, values = numbers[:, :2], numbers[:, 2]
    if not (np.abs(positions) < 10**9).all() or (positions % 1).any():
        raise UserError("expected rows of i, j and a probability, where i and j are whole numbers")
    # An empty line after which the positions start again is where LinearPartition begins the next RNA.
    gaps = np.diff([number for number, _ in rows])
    restarts = np.diff(positions[:, 0]) < 0
    if restarts.any() and (gaps[restarts] > gaps.min()).all():
        line = rows[int(np.argmax(restarts)) + 1][0]
        raise UserError(f"it holds several unnamed lists, the second from line {line}; put a >name line above each")
    if len(np.unique(positions, axis=0)) < len(np.unique(numbers, axis=0)):
        raise UserError("one pair has two probabilities; if these are several RNAs, put a >name line above each")
    # RNAstructure's ProbabilityPlot starts with the length, and says in its header that it gives logarithms.
    length = next((int(cells[0]) for cells in above if len(cells) == 1 and cells[0].isdecimal()), None)
    heading = " ".join(map(" ".join, above)).lower()
    if "-log10" in heading:
        values = 10**-values
    # NUPACK pairs a base with N + 1 to say that it is unpaired.
    is_pair = positions[:, 1] != (length + base if length else np.inf)
    return Cells(positions[is_pair].astype(np.int64), values[is_pair], base, length, "sqrt" in heading)


def _grid(rows: list[Row]) -> Floats:
    """Without the header and the index that a data frame adds."""
    check_side(len(rows) - 1)
    if _counts_up(list(filter(None, rows[0][1]))):
        rows = rows[1:]
    labels = [cells[0] for _, cells in rows]
    if _counts_up(labels) or not any(_IS_NUMBER.fullmatch(label or "0") for label in labels):
        rows = [(number, cells[1:]) for number, cells in rows]
    return _numbers(rows, len(rows[-1][1]) if rows else 0)


def _counts_up(cells: list[str]) -> bool:
    return len(cells) > 2 and any(cells == [str(first + step) for step in range(len(cells))] for first in (0, 1))
