"""Folding a user's own RNAs."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from bench.data.inputs import read_input
from bench.errors import UserError, located
from bench.models.base import Context, Model, NoPrediction
from bench.models.registry import built_in_models
from bench.reading.reader import read
from bench.reading.sequences import as_written
from bench.reading.walking import walk
from bench.runner.execution.local import as_many_as_fit
from bench.runner.folding import fold_with, folding_models
from bench.structure import Pairs, Query, Rna, as_pairs, to_brackets
from bench.structure.residues import BREAKS, clean_sequence
from bench.structure.rna import Input
from bench.workers import cores

Source = str | os.PathLike[str]


@dataclass(frozen=True)
class Folded:
    """One RNA, and what each model made of it."""

    id: str
    sequence: str
    pairs: dict[str, Pairs] = field(default_factory=dict)  # by model, counted from 0; absent for one that failed
    notes: dict[str, str] = field(default_factory=dict)  # by model: why it failed, or what it copied or left out

    @property
    def brackets(self) -> dict[str, str]:
        """By model."""
        return {name: to_brackets(pairs, len(self.sequence)) for name, pairs in self.pairs.items()}

    @property
    def agreed(self) -> Pairs:
        """The pairs that every model with an answer predicts."""
        votes = Counter(tuple(pair) for pairs in self.pairs.values() for pair in pairs.tolist())
        return as_pairs([pair for pair, count in votes.items() if count == len(self.pairs)])

    def svg(self) -> str:
        """An arc diagram for each model."""
        from bench.report.figures.arcs import Diagram
        from bench.report.writer import lone_template

        rows = {name: Diagram(self.sequence, pairs, self.agreed) for name, pairs in self.pairs.items()}
        return lone_template("parts/folded_file.html").render(rna=self, rows=rows)

    def _repr_svg_(self) -> str:
        return self.svg()


def fold(
    rnas: Source | Iterable[str] | Mapping[str, str],
    model: str | Sequence[str] = (),
    *,
    reactivity: Source | None = None,
    alignment: Source | None = None,
    known: Source | None = None,
    config: Source | None = None,
    jobs: int = 1,
) -> list[Folded]:
    """Fold RNAs with any predictor that needs no training. Nothing is stored.

    Parameters
    ----------
    rnas : str, path, list or dict
        A sequence, a file of sequences such as FASTA, a list of sequences, or a dict of them by id.
    model : str or list of str
        Built-in models, or the config's. By default `rnafold`, or else the built-in that uses what you give below.
    reactivity, alignment : path
        A file or folder with each RNA's SHAPE data, or its alignment, for the models that use them.
    known : path
        A file of RNAs with known structures, for `copy-or-fold` and `copy-nearest`.
    config : path
        By default ./bench.toml, if there is one.
    jobs : int
        How many cores to fold on. Above 1, a script needs an ``if __name__ == "__main__":`` guard.

    Returns
    -------
    list of Folded
        One for each RNA, with `id`, `sequence`, `agreed` and `svg()`, and by model its `pairs`, `brackets` and `notes`.

    Examples
    --------
    >>> fold("GGGGAAAACCCC")[0].brackets
    {'rnafold': '((((....))))'}
    """
    paths = {"reactivity": reactivity, "alignment": alignment, "known": known}
    given = {key: Path(path) for key, path in paths.items() if path}
    names = [model] if isinstance(model, str) else list(model)
    models = folding_models(names or _default_models(given), Path(config) if config else None)
    _check_needs(models, given)
    queries = _queries(rnas)
    inputs: tuple[Input, ...] = ("reactivity", "alignment")
    values = {name: _input(name, given[name], queries) for name in inputs if name in given}
    templates = _known(given["known"]) if known else []
    folded = [Folded(query.id, query.sequence) for query in queries]
    for name, one in models.items():
        asked = [Query(rna.id, rna.sequence, **{key: values[key].get(rna.id) for key in one.inputs}) for rna in queries]
        fitting = as_many_as_fit(one.terms().megabytes_at(max(len(query.sequence) for query in queries)))
        context = Context(threads=cores(), slots=1 if one.terms().alone else min(jobs, fitting))
        for rna, answer in zip(folded, fold_with(name, one, asked, templates, context), strict=True):
            if isinstance(answer, NoPrediction):
                rna.notes[name] = f"not predicted: {answer.detail or answer.reason}"
                continue
            assert answer.pairs is not None
            # Neither brackets nor a CT file can give a base two partners.
            rna.pairs[name] = answer.pairs[(np.bincount(answer.pairs.ravel())[answer.pairs] == 1).all(axis=1)]
            if dropped := len(answer.pairs) - len(rna.pairs[name]):
                rna.notes[name] = f"{dropped} pairs were left out, since they give a base several partners"
            if answer.copied_from:
                rna.notes[name] = f"copied from {answer.copied_from}"
    return folded


def _needs(model: Model) -> set[str]:
    return {*model.inputs, *(["known"] if model.terms().learns_from else [])}


def _default_models(given: Mapping[str, Path]) -> list[str]:
    """For each thing given, the built-in model that adds just that to the baseline."""
    tables = {name: table for name, table in built_in_models().items() if table["kind"] != "published"}
    roles = {table.get("role"): name for name, table in tables.items()}
    using = {key: name for name, table in tables.items() for key in table.get("inputs", [])}
    return [(using | {"known": roles["lookup-baseline"]})[key] for key in given] or [roles["baseline"]]


def _check_needs(models: dict[str, Model], given: Mapping[str, Path]) -> None:
    for name, model in models.items():
        for key in sorted(_needs(model) - given.keys()):
            raise UserError(f"{name} needs --{key} FILE")
    for key in sorted(given.keys() - set().union(*map(_needs, models.values()))):
        raise UserError(f"none of the chosen models uses --{key}; add --model {_default_models({key: given[key]})[0]}")


def _queries(rnas: Any) -> list[Query]:
    rnas, source = _unwrapped(rnas), ""
    as_text = isinstance(rnas, str) and not os.path.exists(rnas) and not re.search(r"[/*?]|\.\w{1,6}$", rnas)
    if hasattr(rnas, "items"):  # a dict, or a column of a data frame
        named = rnas.items()
    elif not isinstance(rnas, str | os.PathLike):
        named = ((f"rna{number}", sequence) for number, sequence in enumerate(rnas, 1))
    elif as_text:
        named = [("rna", str(rnas))]
    else:
        named, source = as_written(walk(Path(rnas))), f"{rnas}: "
    queries, seen = [], Counter[str]()
    for name, sequence in named:
        seen[name] += 1
        with located(f"{sequence[:20]!r} is no file, and no RNA" if as_text else f"{source}id {name!r}"):
            bases = _one_strand(_unwrapped(sequence))
        queries.append(Query(f"{name}" if seen[name] == 1 else f"{name}#{seen[name]}", bases))
    if not queries:
        raise UserError(f"{source}there is no sequence to fold; give FASTA, a table, or one sequence to a line")
    return queries


def _unwrapped(value: Any) -> Any:
    """Biopython's Seq as text. It would pass for a list of RNAs, each of one base."""
    return str(value) if hasattr(value, "transcribe") else value


def _one_strand(written: object) -> str:
    if not isinstance(written, str):
        raise UserError(f"expected an RNA's bases as text, not a {type(written).__name__}")
    if breaks := [symbol for symbol in BREAKS if symbol in written]:
        raise UserError(f"{breaks[0]!r} parts several strands, and only single ones can be folded")
    if not (bases := clean_sequence("".join(written.split()))):
        raise UserError("it has no bases")
    return bases


def _input(name: Input, path: Path, queries: list[Query]) -> dict[str, Any]:
    """One file beside one RNA is about that RNA, whatever it is called."""
    if len(queries) == 1 and path.is_file():
        with suppress(UserError):
            return {queries[0].id: read_input(name, path, [replace(queries[0], id=path.stem)])[path.stem]}
    return read_input(name, path, queries)


def _known(path: Path) -> list[Rna]:
    records = read(path)
    if lacking := [record for record in records if not record.sequence]:
        raise UserError(f"{lacking[0].where}: a known structure needs its sequence")
    return [Rna(record.id, record.sequence or "", record.pairs) for record in records]
