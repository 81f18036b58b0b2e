"""The files beside the results: finished jobs, structures, audits and sweeps."""

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Annotated, Any, Literal, cast

import numpy as np
from pydantic import Field

from bench.hashing import digest
from bench.results.schema import Decoding, Environment, Omissible, Stored, StoredFile, Training, TrainingSet
from bench.scoring.curves import Curve
from bench.structure import Pairs, Prediction, Rna
from bench.structure.dotbracket import from_compact
from bench.structure.prediction import UnpairedFrom

Structure = str  # brackets, or 1-based pairs such as "1-9 1-10" where brackets cannot hold them
UnpairedScores = list[list[float] | None]  # on a reactivity task: for each RNA, each base's score of being unpaired


def expand(structures: Sequence[Structure | None]) -> list[Pairs | None]:
    """The pairs of each. Most have only round brackets, and reading those all at once is several times faster."""
    plain = [one for one in structures if one and not one.strip("(.)")]
    symbols = np.frombuffer("".join(plain).encode(), np.uint8)
    steps = (symbols == ord("(")).astype(np.int32) - (symbols == ord(")"))
    depth, lengths = steps.cumsum(), np.array(list(map(len, plain)), int)
    starts, known = lengths.cumsum() - lengths, {}
    if plain and depth.min() >= 0 and not depth[starts + lengths - 1].any():  # or else `from_compact` finds the fault
        # At each depth, opening and closing brackets take turns.
        brackets = np.flatnonzero(steps)
        pairs = brackets[np.argsort((depth + (steps < 0))[brackets], kind="stable")].reshape(-1, 2)
        pairs = pairs[np.argsort(pairs[:, 0])]
        parts = np.split(pairs, np.searchsorted(pairs[:, 0], starts[1:]))
        known = {one: part - start for one, part, start in zip(plain, parts, starts, strict=True)}
    return [None if one is None else known[one] if one in known else from_compact(one) for one in structures]


def stored_predictions(structures: Sequence[Structure | None], unpaired: UnpairedScores) -> list[Prediction | None]:
    """As much of each prediction as is stored. `unpaired` is empty unless a model gave more than a structure."""
    bases = [None if scores is None else np.array(scores) for scores in unpaired or [None] * len(structures)]
    return [
        None if pairs is None and scores is None else Prediction(pairs, reactivity=scores)
        for pairs, scores in zip(expand(structures), bases, strict=True)
    ]


class JobRecord(StoredFile):
    """One finished job. Lists follow the fold's test RNAs in order of id."""

    fold: str
    seed: int
    inputs: dict[str, str]  # what the job's key is a hash of
    structures: list[Structure | None]
    reasons: dict[str, int]
    notes: dict[str, int]
    training: Training | None = None
    # Percent probabilities of being paired, by validation RNA, for the grid search.
    validation_paired: dict[str, list[int]] | None = None
    environment: Environment
    values: Omissible[dict[str, list[float | None]]] = {}
    decoding: Omissible[Decoding | None] = None
    precision_recall: Omissible[Curve | None] = None
    unpaired: Omissible[UnpairedScores] = []
    unpaired_from: Omissible[UnpairedFrom | None] = None
    # For a model that copies: the training RNA behind each answer. That answer's entry in `structures` is then None.
    copied_from: Omissible[list[str | None]] = []
    validation_f1: Annotated[float | None, Field(exclude_if=lambda f1: f1 is None)] = None
    parameter_count: Omissible[int | None] = None


class References(StoredFile):
    id: list[str]
    sequence: list[str]
    structure: list[Structure]
    reactivity: Omissible[list[list[float | None]]] = []

    def rnas(self) -> list[Rna]:
        measured = (np.array(values, dtype=np.float64) for values in self.reactivity)
        rows = zip_longest(self.id, self.sequence, cast(list[Pairs], expand(self.structure)), measured)
        return [Rna(name, bases, pairs, reactivity=values) for name, bases, pairs, values in rows]


class SharedColumns(StoredFile):
    """The columns that all results on one set of test RNAs have in common."""

    rnas: dict[str, Any]

    @cached_property
    def file_name(self) -> str:
        return f"{digest(self.rnas)}.json.gz"


class PredictedStructures(StoredFile):
    jobs: list[str]  # ties these structures to one result
    structure: list[Structure | None]  # the first run's
    unpaired: Omissible[UnpairedScores] = []


class Nearest(Stored):
    """Columns over the test RNAs in order of id, against one training set. None where it is unknown."""

    identity: list[float]
    duplicate: list[bool]
    family_seen: list[bool | None]
    clan_seen: list[bool | None]
    leaked: Omissible[list[bool] | None] = None  # most of it lies, nearly unchanged, in a training sequence


class Audit(StoredFile):
    id: list[str]
    nearest_sequence: list[str]
    nearest_structure: list[str | None]  # None, like the distances, for a test RNA that has no structure
    bracket_distance: list[float | None]
    tree_distance: list[float | None]
    against: dict[TrainingSet, Nearest]


class Sweep(StoredFile):
    """Slip F1 of a sample of RNAs at each (slope, intercept), slopes outermost."""

    kind: Literal["nudge", "grid"]
    task: str
    model: str | None = None
    folds: list[str]
    per_family: int | None  # None for all RNAs
    seed: int
    folder: str
    slopes: list[float]
    intercepts: list[float]
    id: list[str]
    family: list[str]
    f1: list[list[float]]

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.model}" if self.model else self.kind


class Cost(Stored):
    """What one model needs for a random RNA, on one thread. The lists follow `lengths`, as far as it got in time."""

    processor: str
    lengths: list[int]
    seconds: list[float]  # of processor time for one RNA, without start-up
    times_rnafold: list[float]  # those over RNAfold's, in the same run
    peak_megabytes: list[float]
    start_up_seconds: float
    time_limit: float  # in seconds, for one RNA
    stopped: str = ""  # why the lists end early, such as "over 60 s at 3,000 nt"


class Costs(StoredFile):
    models: dict[str, Cost] = {}
