"""ViennaRNA with its default energy model: as a folding method, and as a source of features."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from bench.models.base import Context, Model, Terms
from bench.models.baselines.one_hot import one_hot
from bench.structure import Floats, Pairs, Prediction, Query, from_brackets
from bench.structure.energy_model import default_compound
from bench.structure.residues import ungapped

BUILT_ON = ["ViennaRNA"]
SLOPE, INTERCEPT = 1.8, -0.6  # Hajdin et al. 2013


def vienna_version() -> str:
    import RNA

    return f"ViennaRNA {RNA.__version__}"


@contextmanager
def _compound(sequence: str, reactivity: Floats | None, slope: float, intercept: float) -> Iterator[Any]:
    with default_compound(sequence) as compound:
        if reactivity is not None:
            # ViennaRNA takes any negative value for a missing one, and counts the bases from 1.
            values = np.nan_to_num(reactivity.clip(min=0), nan=-999)
            compound.sc_add_SHAPE_deigan([-999.0, *values.tolist()], slope, intercept)
        yield compound


def fold(sequence: str, reactivity: Floats | None = None, slope: float = 0, intercept: float = 0) -> Pairs:
    """The minimum free energy structure, with Deigan's pseudo-energies if there are reactivities."""
    with _compound(sequence, reactivity, slope, intercept) as compound:
        return from_brackets(compound.mfe()[0])


def _probabilities(compound: Any) -> Floats:
    """The L x L upper triangle of its ensemble's pair probabilities."""
    compound.exp_params_rescale(compound.mfe()[1])  # or the partition function of a long RNA overflows
    compound.pf()
    return np.array(compound.bpp())[1:, 1:]


class Rnafold(Model):
    """ViennaRNA's folding: of the sequence alone, with SHAPE reactivities, or of an alignment, as `inputs` says."""

    method: Literal["mfe", "mea"] = "mfe"  # minimum free energy, or maximum expected accuracy
    gamma: PositiveFloat = 1.0  # for "mea": the higher, the more bases are paired
    slope: float | None = None  # with reactivities: Deigan's m in kcal/mol, 1.8 by default
    intercept: float | None = None  # with reactivities: Deigan's b in kcal/mol, -0.6 by default
    max_length: PositiveInt = 5000
    built_on: list[str] = BUILT_ON

    @model_validator(mode="after")
    def _usable_inputs(self) -> Self:
        if "alignment" in self.inputs and ("reactivity" in self.inputs or self.method != "mfe"):
            raise ValueError('an alignment is folded with method = "mfe" and no other input')
        if "reactivity" not in self.inputs and (self.slope, self.intercept) != (None, None):
            raise ValueError('slope and intercept need inputs = ["reactivity"]')
        return self

    def terms(self) -> Terms:
        return replace(super().terms(), splits_by_rna=True)

    def fingerprint(self) -> str:
        return vienna_version()

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Prediction]:
        return map(self._prediction, queries)

    def _prediction(self, query: Query) -> Prediction:
        if query.alignment:  # RNAalifold's structure, less the pairs that the first row has a gap in
            with default_compound(list(query.alignment)) as compound:
                return Prediction(ungapped(query.alignment[0], from_brackets(compound.mfe()[0]))[1])
        slope = SLOPE if self.slope is None else self.slope
        intercept = INTERCEPT if self.intercept is None else self.intercept
        if self.method == "mfe":
            return Prediction(fold(query.sequence, query.reactivity, slope, intercept))
        with _compound(query.sequence, query.reactivity, slope, intercept) as compound:
            upper = _probabilities(compound)
            return Prediction(from_brackets(compound.MEA(self.gamma)[0]), upper.sum(axis=0) + upper.sum(axis=1))


class ViennaFeatures(Model):
    """The one-hot window and four features of the ensemble: 32 in all, so the reduction drops none."""

    window: NonNegativeInt = 3  # how many bases either side the one-hot window takes in
    built_on: list[str] = BUILT_ON

    def fingerprint(self) -> str:
        return vienna_version()

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        from scipy.special import entr

        for query in queries:
            with default_compound(query.sequence) as compound:
                upper = _probabilities(compound)
            both = upper + upper.T
            downstream, upstream = upper.sum(axis=1), upper.sum(axis=0)
            entropy = entr(both).sum(axis=1) + entr(np.clip(1 - downstream - upstream, 0, 1))
            offset = np.arange(len(upper))[None, :] - np.arange(len(upper))[:, None]
            reach = (both * np.sign(offset) * np.log1p(np.abs(offset))).sum(axis=1)
            features = np.column_stack([one_hot(query.sequence, self.window), downstream, upstream, entropy, reach])
            yield features.astype(np.float32)
