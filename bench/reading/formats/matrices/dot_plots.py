"""Pair probabilities in text files: ViennaRNA's dot plots, CONTRAfold's posteriors, and plain numbers."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from bench.errors import UserError, located
from bench.reading.file import Document, File
from bench.reading.formats.dot_bracket.brackets import has_structure_line
from bench.reading.formats.matrices import plain_numbers
from bench.reading.matrix import Cells, Given, Matrix
from bench.reading.options import ReadOptions
from bench.reading.text import decode
from bench.structure.residues import clean_sequence

_PROBABILITY = r"\d+(?:\.\d*)?(?:[eE][-+]?\d{1,3})?"
_PLOT_SEQUENCE = re.compile(r"^/sequence\s*\{\s*\(([^)]*)\)", re.MULTILINE)
_PLOT_CELL = re.compile(rf"(?<![\d.])(\d{{1,9}})[ \t,;]+(\d{{1,9}})[ \t,;]+({_PROBABILITY})\W{{1,9}}ubox\b")
_NUMBERED_REACTIVITIES = re.compile(r"reactivity\w*?\d+\W+reactivity", re.IGNORECASE)
_POSTERIOR_CELL = re.compile(rf"(\d{{1,9}}):({_PROBABILITY})")
_POSTERIOR_ROW = re.compile(rf"^[ \t]*(\d{{1,9}})[ \t]+(\S)((?:[ \t]+\d+:{_PROBABILITY})*)[ \t]*$", re.MULTILINE)


def is_plot(document: Document) -> bool:
    """A dot plot, or the rows that `grep ubox` leaves of one."""
    return "/ubox" in document.text if document.is_postscript else _has_boxes(document.lines_to_judge)


def recognise(document: Document) -> bool:
    text = document.lines_to_judge
    if not text or not (_is_posteriors(text) or plain_numbers.recognise(text)):
        return False
    return not (_NUMBERED_REACTIVITIES.search(document.opening) or has_structure_line(document.opening))


def _has_boxes(text: str) -> bool:
    return "ubox" in text and bool(_PLOT_CELL.search(text))


def parse(document: Document) -> list[Matrix]:
    file, text = document.file, document.text
    with located(file.label):
        if text.lstrip().startswith("%!"):
            return [_dot_plot(file, text)]
        if _has_boxes(text):
            return [Matrix("", where=file.label, load=partial(_plot_cells, file), named=False)]
        if _is_posteriors(text):
            sequence = clean_sequence("".join(base for _, base, _ in _POSTERIOR_ROW.findall(text)))
            return [Matrix("", sequence, where=file.label, load=partial(_posterior_cells, file), named=False)]
        return _plain_numbers(file, text, document.options)


def _plain_numbers(file: File, text: str, options: ReadOptions) -> list[Matrix]:
    """A file's only matrix is read when it is wanted. Several are kept, which takes about as much as their text."""
    titled = list(plain_numbers.parse(text, options.counts_from())) if plain_numbers.may_hold_several(text) else []
    held = [given for _, given in titled] if len(titled) > 1 else []

    def load(index: int) -> Given:
        return held[index] if held else next(plain_numbers.parse(decode(file.data), options.counts_from()))[1]

    base, takes = options.base_in_doubt(), "index_base" if plain_numbers.is_narrow(text) else ""
    matrices = []
    for index, title in enumerate([title for title, _ in titled] or [""]):
        name = "".join(title.split()[:1])
        where = f"{file.label}, id {name!r}" if name else file.label
        matrix = Matrix(name, where=where, named=bool(name), aliases=(title,), load=partial(load, index))
        matrices.append(replace(matrix, assumed_base=base, takes=takes))
    return matrices


def _dot_plot(file: File, text: str) -> Matrix:
    found = _PLOT_SEQUENCE.search(text)
    if not found or "%%EOF" not in text:
        raise UserError("the dot plot is cut short, or is not ViennaRNA's")
    columns = re.sub(r"[\s\\&]", "", found[1])
    sequence = clean_sequence(columns)
    if len(sequence) < len(columns):
        raise UserError("the dot plot is of an alignment with gaps, and not of one RNA")
    return Matrix(file.path.stem.removesuffix("_dp"), sequence, where=file.label, load=partial(_plot_cells, file))


def _plot_cells(file: File) -> Cells:
    """The upper boxes hold square roots. The lower ones only draw the minimum free energy structure."""
    boxes = np.array(_PLOT_CELL.findall(decode(file.data)), dtype=np.float64).reshape(-1, 3)
    if len(np.unique(boxes[:, :2], axis=0)) < len(np.unique(boxes, axis=0)):
        raise UserError("one pair has two probabilities; give each RNA's dot plot a file of its own")
    return Cells(boxes[:, :2].astype(np.int64), boxes[:, 2], square_roots=True)


def _is_posteriors(text: str) -> bool:
    """Each row is a position, its base, and `partner:probability` for any number of partners."""
    start = text.lstrip()
    return bool(_POSTERIOR_ROW.match(start)) and start[0] == "1" and bool(_POSTERIOR_CELL.search(start))


def _posterior_cells(file: File) -> Cells:
    rows = _POSTERIOR_ROW.findall(decode(file.data))
    cells = [(i, j, p) for i, _, partners in rows for j, p in _POSTERIOR_CELL.findall(partners)]
    listed = np.array(cells, dtype=np.float64).reshape(-1, 3)
    return Cells(listed[:, :2].astype(np.int64), listed[:, 2])
