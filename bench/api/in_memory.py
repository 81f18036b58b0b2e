"""The lists, dicts, data frames and batches that `bench.score` takes, as records that can be matched.

Unlike a file's, references in memory may lack their sequences, and even their lengths.
"""

import copy
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal

import numpy as np

from bench.errors import UserError, located
from bench.models.gate.values import Value, as_array, is_matrix
from bench.reading.formats.cells import holds_sequence, holds_structure
from bench.reading.matching import match
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reactivities.profile import Profile, with_missing
from bench.reading.record import Matrix, Record
from bench.reading.tables.table import Row, Table, columns_for, distinct_names
from bench.structure import Query, Rna
from bench.structure.residues import clean_sequence

# What a collection's labels are. An "index" is a frame's unnamed one of whole numbers, other than 0, 1, 2 and so on.
Labelled = Literal["ids", "sequences", "index", "places"]

_FOR_FILES_ONLY = set(ReadOptions.model_fields) - {"columns", "index_base", "reagent"}
_LEAST_PADDING = 4  # bases, on average, by which the unpaired 3' ends outrun the 5' ends


@dataclass(frozen=True)
class Collection:
    name: str  # the argument that it was given as
    labels: Sequence[Hashable]
    labelled: Labelled
    rows: Sequence[Record]
    others: Mapping[str, list[Any]] = field(default_factory=dict)  # a frame's other columns of text or numbers

    def __post_init__(self) -> None:
        if not self.rows:
            raise UserError(f"{self.name}: it is empty")
        if repeated := [id for id, count in Counter(row.id for row in self.rows).items() if count > 1]:
            raise UserError(f"{self.name}: the id {repeated[0]!r} is there twice")

    def matched_to(self, reference: "Collection", options: PredictionOptions) -> Sequence[Record | None]:
        """A row for each of the reference's. As a file's are, or by position where nothing else can tell."""
        queries = [Query(row.id, row.sequence or "") for row in reference.rows]
        kinds = {self.labelled, reference.labelled}
        are_places = self.labelled == "ids" and {row.id for row in self.rows} <= {query.id for query in queries}
        if are_places or ("places" not in kinds and kinds != {"index"}):
            return match(queries, self.rows, self.name, options)
        ours, theirs = ([row.sequence or "" for row in side.rows] for side in (self, reference))
        shuffled = len(ours) != len(theirs) or (ours != theirs and sorted(ours) == sorted(theirs))
        if all(ours) and all(theirs) and shuffled:
            return match(queries, [replace(row, named=False, aliases=()) for row in self.rows], self.name, options)
        if doubt := self._doubt_about_position(reference):
            raise UserError(f"{self.name}: {doubt}; give both sides the same ids, or give lists in the same order")
        return self.rows

    def _doubt_about_position(self, reference: "Collection") -> str:
        if len(self.rows) != len(reference.rows):
            return (
                f"{len(self.rows):,} predictions for {len(reference.rows):,} references, and no ids to match them by "
                "(put None where there is no prediction)"
            )
        if self.labelled == "sequences" and not reference.rows[0].sequence:
            return "its keys are sequences, and the references have none"
        if self.labelled == reference.labelled == "index" and set(self.labels) != set(reference.labels):
            return "its index is not the reference's"
        for name, ours in self._possible_ids():
            for other, theirs in reference._possible_ids():
                are_names = isinstance(ours[0], str) and len(set(ours)) == len(ours)
                if ours != theirs and (set(ours) & set(theirs) if are_names else Counter(ours) == Counter(theirs)):
                    return f"its {name} holds the reference's {other} in another order"
        return ""

    def _possible_ids(self) -> list[tuple[str, list[Any]]]:
        return [("index", list(self.labels)), *((f"column {name!r}", cells) for name, cells in self.others.items())]


def collect(given: Any, name: str, options: ReadOptions) -> Collection:
    if unusable := sorted(options.model_fields_set & _FOR_FILES_ONLY):
        raise UserError(f"{name}: {unusable[0]} says how to read a file, and this is in memory")
    if hasattr(given, "iloc"):
        return _from_pandas(given, name, options)
    if options.columns:
        raise UserError(f"{name}: columns is for a table, and this is a {type(given).__name__}")
    if isinstance(given, Mapping):
        return _labelled(name, list(given), "ids", list(given.values()))
    if not isinstance(given, Iterable) or isinstance(given, Set | bytes):
        raise UserError(f"{name}: expected a path, or a list, dict or data frame of RNAs, not a {type(given).__name__}")
    values = list(map(_copied, given) if isinstance(given, Iterator) else given)
    if all(isinstance(value, Rna | Record) for value in values if value is not None) and any(values):
        return _labelled(name, [value.id for value in values if value], "ids", list(filter(None, values)))
    return _labelled(name, range(len(values)), "places", values)


def _copied(value: Any) -> Any:
    """A generator may yield one buffer again and again."""
    return as_array(value).copy() if hasattr(value, "detach") else copy.deepcopy(value)


def _labelled(name: str, labels: Sequence[Any], labelled: Labelled, values: list[Any], **columns: Any) -> Collection:
    keys_are_sequences = all(isinstance(label, str) and holds_sequence(label) for label in labels)
    if keys_are_sequences and any(re.fullmatch("[ACGUT]+", label.upper()) for label in labels):
        labelled, columns["sequence"] = "sequences", columns.get("sequence") or labels
    sequences, families = (columns.get(key) or [None] * len(values) for key in ("sequence", "family"))
    rows = []
    for label, value, sequence, family in zip(labels, values, sequences, families, strict=True):
        where = f"{name}[{label!r}]"
        if isinstance(value, Rna | Record):
            sequence, family = value.sequence, family or value.family
        with located(where):
            sequence = clean_sequence(sequence) if sequence else None
        row = Value(str(label), sequence, where=where, family=family and str(family), value=value)
        row.named, row.aliases = labelled != "sequences", (row.id,)
        rows.append(row)
    return Collection(name, labels, labelled, rows)


def _from_pandas(given: Any, name: str, options: ReadOptions) -> Collection:
    """Its columns are told apart as a file's are, though a cell may be an array or a tensor."""
    frame = given if hasattr(given, "columns") else given.to_frame("structure")
    with located(name):
        header = distinct_names(list(map(str, frame.columns)), options)
    for stated, column in options.columns.items():
        if not columns_for(stated, header, options):
            raise UserError(f"{name}: no column {column!r}")
    cells = {
        column: [None if absent else cell for cell, absent in zip(series, series.isna(), strict=True)]
        for column, (_, series) in zip(header, frame.items(), strict=True)
    }
    plain = [column for column in header if not any(map(_may_be_a_structure, cells[column]))]
    table = Table((Row(name, {one: cells[one][at] for one in plain}) for at in range(len(frame))), options, header)
    named = {field: table.named[field] for field in ("id", "sequence", "family")}
    unused = [column for column in header if column not in chain(*named.values())]
    structures = [column for column in unused if column not in plain or len(unused) == 1]
    if "structure" in options.columns:
        structures = table.named["structure"]
    if len(structures) != 1:
        found = f"{' and '.join(map(repr, structures))} could each be the structures" if structures else "no structures"
        raise UserError(f"{name}: {found}; pass a frame with one such column")
    others = {column: cells[column] for column in unused if column in plain and column not in structures}

    labels: Sequence[Any] = frame.index.tolist()
    labelled: Labelled = "ids" if frame.index.name or frame.index.dtype.kind not in "iu" else "index"
    likely = table.distinct_ids(others) if labelled == "index" else None
    if ids := named["id"] or ([likely] if likely and table.are_ids(likely, has_sequences=False) else []):
        labels, labelled = cells[ids[0]], "ids"
    elif labelled == "index" and (labels == list(range(len(frame))) or not frame.index.is_unique):
        labels, labelled = range(len(frame)), "places"
    columns: dict[str, Any] = {key: cells[found[0]] for key, found in named.items() if found}
    return replace(_labelled(name, labels, labelled, cells[structures[0]], **columns), others=others)


def _may_be_a_structure(cell: Any) -> bool:
    return holds_structure(cell) if isinstance(cell, str) else isinstance(cell, Iterable) or hasattr(cell, "pairs")


def true_structure(row: Record, options: ReadOptions) -> Record:
    """From brackets, pairs, a matrix of 0 and 1, or an object with `pairs` or `reactivity`."""
    assert isinstance(row, Value)
    if (reactivity := getattr(row.value, "reactivity", None)) is not None:
        with located(row.where):
            values, reagent = with_missing(as_array(reactivity)), getattr(row.value, "reagent", None) or options.reagent
        return row.recast(Profile, length=len(values), values=values, reagent=reagent)
    if (structure := row.structure(options)) is None:
        raise UserError(f"{row.where}: it has no structure")
    return structure.as_structure() if isinstance(structure, Matrix) else structure


def refuse_padded_maps(rows: Sequence[Record], truths: Sequence[Record], options: PredictionOptions) -> None:
    """A batch of targets is padded to one size, which without sequences would pass for each RNA's length."""
    are_maps = all(isinstance(row, Value) and not row.sequence and is_matrix(row.value) for row in rows)
    denied = "padded" in options.model_fields_set and not options.padded
    if denied or not are_maps or len({truth.length for truth in truths}) > 1:
        return
    spare = [(one.length or 0) - one.reach - one.pairs.min() for one in truths if len(one.pairs)]
    if options.padded or (len(spare) > 1 and np.mean(spare) >= _LEAST_PADDING):
        raise UserError(
            f"reference: the contact maps all have {truths[0].length} rows and may be padded, and padded needs each "
            "RNA's length; cut each to its own, or give brackets or Rnas (or deny it with padded=False)"
        )


def as_rna(truth: Record, predicted: Record | None, options: PredictionOptions) -> Rna:
    """N stands for each unknown base. A bare list of pairs is given the length that its prediction shows."""
    if truth.sequence:
        return truth.rna()
    length = truth.length or _shown_length(truth, predicted, options)
    return Rna(truth.id, "N" * length, truth.pairs, truth.family)


def _shown_length(truth: Record, predicted: Record | None, options: PredictionOptions) -> int:
    """The prediction's length, which is also set on `truth`. If it has none, the least that holds both sides' pairs."""
    if (shown := predicted.structure(options) if isinstance(predicted, Value) else None) is None:
        return truth.reach
    if isinstance(shown, Matrix):
        if options.padded:
            raise UserError(f"{truth.where}: padded needs each RNA's length, so give brackets or the sequence")
        shown.length = as_array(shown.load()).shape[-1] - sum(options.trim)
    elif not shown.length:
        return max(truth.reach, shown.reach)
    if shown.length < truth.reach:
        raise UserError(f"{shown.where}: it has {shown.length} bases, but the reference pairs base {truth.reach - 1}")
    truth.length = shown.length
    return shown.length
