"""Pair probabilities as text: ViennaRNA's dot plots, CONTRAfold's posteriors, L x L grids, and rows of `i j p`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from bench.errors import UserError, failing, located
from bench.reading.file import Document, File
from bench.reading.formats.dot_bracket import has_structure_line
from bench.reading.options import ReadOptions
from bench.reading.record import Cells, Given, Matrix, check_side
from bench.reading.text import decode, first_word, numbered_lines
from bench.structure import Floats
from bench.structure.residues import clean_sequence

_PROBABILITY = r"\d+(?:\.\d*)?(?:[eE][-+]?\d{1,3})?"
_PLOT_SEQUENCE = re.compile(r"^/sequence\s*\{\s*\(([^)]*)\)", re.MULTILINE)
_PLOT_CELL = re.compile(rf"(?<![\d.])(\d{{1,9}})[ \t,;]+(\d{{1,9}})[ \t,;]+({_PROBABILITY})\W{{1,9}}ubox\b")
_NUMBERED_REACTIVITIES = re.compile(r"reactivity\w*?\d+\W+reactivity", re.IGNORECASE)
_POSTERIOR_CELL = re.compile(rf"(\d{{1,9}}):({_PROBABILITY})")
_POSTERIOR_ROW = re.compile(rf"^[ \t]*(\d{{1,9}})[ \t]+(\S)((?:[ \t]+\d+:{_PROBABILITY})*)[ \t]*$", re.MULTILINE)
_IS_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|\.\d+|nan?|inf)", re.IGNORECASE)
_MOST_TITLE_LINES = 30
_WIDEST_LIST = 7  # columns: an index, an id, two positions, their bases and a probability

_Row = tuple[int, list[str]]  # a line's number and its cells


def is_plot(document: Document) -> bool:
    """A dot plot, or the rows that `grep ubox` leaves of one."""
    return "/ubox" in document.text if document.is_postscript else _has_boxes(document.lines_to_judge)


def recognise(document: Document) -> bool:
    text = document.lines_to_judge
    if not text or not (_is_posteriors(text) or _ends_in_numbers(text)):
        return False
    return not (_NUMBERED_REACTIVITIES.search(document.opening) or has_structure_line(document.opening))


def _has_boxes(text: str) -> bool:
    return "ubox" in text and bool(_PLOT_CELL.search(text))


def _is_posteriors(text: str) -> bool:
    """Each row is a position, its base, and `partner:probability` for any number of partners."""
    start = text.lstrip()
    return bool(_POSTERIOR_ROW.match(start)) and start[0] == "1" and bool(_POSTERIOR_CELL.search(start))


def _ends_in_numbers(text: str) -> bool:
    """Whether it ends in a long row of numbers, or in two positions and a number, with or without a label."""
    row = _last_row(text)
    numbers = [_number(cell) for cell in row if _IS_NUMBER.fullmatch(cell)]
    if len(row) > 5 and all(map(_IS_NUMBER.fullmatch, filter(None, row[1:]))):  # a data frame leaves NaN's cell empty
        return True
    header = _cells(text.lstrip().partition("\n")[0].lower())
    has_few_words = len(list(filter(None, row))) <= len(numbers) + 1 or {"i", "j"} <= set(header)
    return has_few_words and len(numbers) >= 3 and sum(number % 1 == 0 for number in numbers) >= 2


def _last_row(text: str) -> list[str]:
    lines = (line.strip() for line in reversed(text.rstrip().rsplit("\n", _MOST_TITLE_LINES)))
    rows = (_cells(line) for line in lines if not line.startswith(("#", "%", ">")))
    return next(filter(any, rows), [])


def parse(document: Document) -> Iterator[Matrix]:
    file, text = document.file, document.text
    with located(file.label):
        if text.lstrip().startswith("%!"):
            yield _unloaded(file, _boxes, file.path.stem.removesuffix("_dp"), _plot_sequence(text))
        elif _has_boxes(text):
            yield _unloaded(file, _boxes)
        elif _is_posteriors(text):
            bases = "".join(base for _, base, _ in _POSTERIOR_ROW.findall(text))
            yield _unloaded(file, _posteriors, sequence=clean_sequence(bases))
        else:
            yield from _plain_numbers(file, text, document.options)


def _unloaded(file: File, read: Callable[[str], Given], name: str = "", sequence: str | None = None) -> Matrix:
    return Matrix(name, sequence, where=file.label, named=bool(name), load=lambda: read(decode(file.data)))


def _plain_numbers(file: File, text: str, options: ReadOptions) -> Iterator[Matrix]:
    """A file's only matrix is read when it is wanted. Several are kept, which takes about as much as their text."""
    base, row = options.counts_from(), _last_row(text)
    is_list = len(list(filter(None, row))) <= _WIDEST_LIST  # and no real RNA's grid
    # What may separate several matrices: `>name` lines, empty lines, or a column of ids.
    may_hold_several = re.search(r">|\n\s*\n\s*\d", text) or (is_list and len(row) > 3)
    titled = list(_sections(text, base)) if may_hold_several else []
    takes = "index_base" if is_list else ""
    for index, title in enumerate([title for title, _ in titled] or [""]):
        matrix = _unloaded(file, lambda text: next(_sections(text, base))[1], first_word(title))
        if len(titled) > 1:
            matrix.load = partial(lambda given: given, titled[index][1])
        matrix.where += f", id {matrix.id!r}" if matrix.id else ""
        yield replace(matrix, aliases=(title,), assumed_base=options.base_in_doubt(), takes=takes)


def _plot_sequence(text: str) -> str:
    found = _PLOT_SEQUENCE.search(text)
    if not found or "%%EOF" not in text:
        raise UserError("the dot plot is cut short, or is not ViennaRNA's")
    columns = re.sub(r"[\s\\&]", "", found[1])
    if len(sequence := clean_sequence(columns)) < len(columns):
        raise UserError("the dot plot is of an alignment with gaps, and not of one RNA")
    return sequence


def _boxes(text: str) -> Cells:
    """The upper boxes hold square roots. The lower ones only draw the minimum free energy structure."""
    return replace(_listed(_PLOT_CELL.findall(text)), square_roots=True)


def _posteriors(text: str) -> Cells:
    rows = _POSTERIOR_ROW.findall(text)
    return _listed([(i, j, p) for i, _, partners in rows for j, p in _POSTERIOR_CELL.findall(partners)])


def _listed(triples: ArrayLike) -> Cells:
    numbers = np.asarray(triples, dtype=np.float64).reshape(-1, 3)
    if len(np.unique(numbers[:, :2], axis=0)) < len(np.unique(numbers, axis=0)):
        raise UserError("one pair has two probabilities; give each RNA a file of its own, or its list a >name line")
    return Cells(numbers[:, :2].astype(np.int64), numbers[:, 2])


def _sections(text: str, base: int) -> Iterator[tuple[str, Given]]:
    """Each matrix with its name, which is empty unless a `>name` line or a column of ids gives one."""
    titles = [line[1:].strip() for line in re.findall(r"^[ \t]*(>.*)", text, re.MULTILINE)]
    sections: list[list[_Row]] = [[]]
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


def _section(title: str, rows: list[_Row], base: int) -> Iterator[tuple[str, Given]]:
    start = next((index for index, (_, cells) in enumerate(rows) if _holds_numbers(cells)), len(rows))
    if start > _MOST_TITLE_LINES:
        raise UserError(f"no row of numbers among the first {_MOST_TITLE_LINES} lines")
    above, rows = [cells for _, cells in rows[:start]], rows[start:]
    is_square = len(rows) > _WIDEST_LIST and len(rows[-1][1]) == len(rows)  # whose last column may be all NaN
    if not is_square and not any(cells[-1] for _, cells in rows):  # a delimiter ends each row
        rows = [(number, cells[:-1]) for number, cells in rows]
    width = len(rows[-1][1]) if rows else 3
    header = _header(above, rows, width)
    if not (width == 3 or {"i", "j"} <= set(header) or (4 <= width <= _WIDEST_LIST and _is_list(header, rows))):
        yield title, _grid(rows)
        return
    names, columns = _roles(header if len(header) == width else [""] * width, rows)
    lists: defaultdict[str, list[_Row]] = defaultdict(list, {} if names is not None else {title: []})
    for number, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise UserError(f"line {number} has {len(cells)} cells where the others have {width}")
        lists[title if names is None else cells[names]].append((number, [cells[column] for column in columns]))
    yield from ((name, _list(above, listed, base)) for name, listed in lists.items())


def _header(above: list[list[str]], rows: list[_Row], width: int) -> list[str]:
    """The last line of names. Where white space parts them, a data frame's index has none above it."""
    names = next((cells for cells in reversed(above) if any(map(str.isalpha, "".join(cells)))), [])
    header = [name.lower() for name in (names if any(names[width:]) else names[:width])]
    has_index = len({cells[0] for _, cells in rows if cells[0].isdecimal()}) == len(rows)
    return ["", *header] if has_index and len(header) == width - 1 > 2 else header


def _is_list(header: list[str], rows: list[_Row]) -> bool:
    """Whether words in its header or cells show that a narrow table is a list, and no very short RNA's grid."""
    return bool(_text_columns(rows)) or any(re.search("[a-z]{2}|p", name) for name in header)


def _number(cell: str) -> float:
    """R writes NA for NaN, and a data frame leaves the cell empty."""
    return np.nan if cell.upper() in ("", "NA") else float(cell)


def _is_fraction(cell: str) -> bool:
    return bool(_IS_NUMBER.fullmatch(cell)) and _number(cell) % 1 != 0


def _text_columns(rows: list[_Row]) -> list[int]:
    return [at for _, cells in rows[-1:] for at, cell in enumerate(cells) if cell and not _IS_NUMBER.fullmatch(cell)]


def _roles(header: list[str], rows: list[_Row]) -> tuple[int | None, list[int]]:
    """The column of ids, if any, and those of i, j and the probability: by their names, or else by their cells."""
    columns = list(range(len(header)))
    if len(columns) > 3 and any(header) and "" in header:  # a data frame's index
        del columns[header.index("")]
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


def _numbers(rows: list[_Row], width: int) -> Floats:
    numbers = np.empty((len(rows), width))
    for index, (number, cells) in enumerate(rows):
        if len(cells) < width or any(cells[width:]):
            raise UserError(f"line {number} has {len(cells)} numbers where the others have {width}")
        with failing(f"line {number}: a cell is not a number", ValueError):
            numbers[index] = list(map(_number, cells[:width]))
    return numbers


def _list(above: list[list[str]], rows: list[_Row], base: int) -> Cells:
    numbers = _numbers(rows, 3)
    positions = numbers[:, :2]
    if not (np.abs(positions) < 10**9).all() or (positions % 1).any():
        raise UserError("expected rows of i, j and a probability, where i and j are whole numbers")
    # An empty line after which the positions start again is where LinearPartition begins the next RNA.
    gaps = np.diff([number for number, _ in rows])
    restarts = np.diff(positions[:, 0]) < 0
    if restarts.any() and (gaps[restarts] > gaps.min()).all():
        line = rows[int(np.argmax(restarts)) + 1][0]
        raise UserError(f"it holds several unnamed lists, the second from line {line}; put a >name line above each")
    # RNAstructure's ProbabilityPlot starts with the length, and says in its header that it gives logarithms.
    length = next((int(cells[0]) for cells in above if len(cells) == 1 and cells[0].isdecimal()), None)
    heading = " ".join(map(" ".join, above)).lower()
    # NUPACK pairs a base with N + 1 to say that it is unpaired.
    cells, is_pair = _listed(numbers), positions[:, 1] != (length + base if length else np.inf)
    values = 10**-cells.values if "-log10" in heading else cells.values
    return Cells(cells.positions[is_pair], values[is_pair], base, length, "sqrt" in heading)


def _grid(rows: list[_Row]) -> Floats:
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
