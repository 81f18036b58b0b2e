"""Which measured bases a task scores. A base that is dropped gets NaN, like one that was never measured."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from bench.data.splits import by_family
from bench.structure import Floats, Rna


class ReactivityFilters(BaseModel):
    """EternaBench's, in the order in which they apply. All are off unless a task sets them."""

    drop_nonpositive: bool = False  # leave out reactivities of 0 or less
    # Leave out the reactivities at or above this percentile of those that a family has left.
    drop_from_percentile: Annotated[float, Field(gt=0, le=100)] | None = None
    drop_adenine_runs: PositiveInt | None = None  # leave out each base that ends a run of this many A


def filtered(rnas: Sequence[Rna], filters: ReactivityFilters) -> list[Rna]:
    """The RNAs that have reactivities. A family, or an RNA without one, that has nothing to correlate is left out."""
    values = {rna: rna.reactivity.copy() for rna in rnas if rna.reactivity is not None}
    flat: set[str] = set()
    for members in by_family(values).values():
        _filter_family({rna: values[rna] for rna in members}, filters)
        if len(np.unique(_measured(values[rna] for rna in members))) < 2:
            flat |= {rna.id for rna in members}
    if flat:
        logging.getLogger(__name__).warning(
            f"Left out {len(flat):,} of {len(values):,} RNAs, such as {min(flat)!r}: "
            "a correlation needs two different reactivities."
        )
    return [replace(rna, reactivity=own) for rna, own in values.items() if rna.id not in flat]


def _filter_family(values: dict[Rna, Floats], filters: ReactivityFilters) -> None:
    if filters.drop_nonpositive:
        for own in values.values():
            own[own <= 0] = np.nan
    if filters.drop_from_percentile and len(pooled := _measured(values.values())):
        cut = np.percentile(pooled, filters.drop_from_percentile)
        for own in values.values():
            own[own >= cut] = np.nan
    if length := filters.drop_adenine_runs:
        for rna, own in values.items():
            for run in re.finditer(f"A{{{length},}}", rna.sequence):
                own[run.start() + length - 1 : run.end()] = np.nan


def _measured(profiles: Iterable[Floats]) -> Floats:
    return np.concatenate([own[~np.isnan(own)] for own in profiles])
