"""What a user can say about their files, as config keys. `bench score` has an option for each."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, NonNegativeInt, model_validator

from bench.errors import UserError, unknown
from bench.settings import Settings

DEFAULT_THRESHOLD = 0.5
STRUCTURES = "structures"
PROBABILITIES = "probabilities"
REACTIVITIES = "reactivities"

# Each format's name, and the other names that it goes by, which are also its extensions.
FORMAT_NAMES = {
    "dbn": ("db", "dot", "fold", "dot-bracket", "dotbracket", "brackets"),
    "st": (),
    "ct": (),
    "bpseq": (),
    "stockholm": ("sto", "stk"),
    "pairs": ("bps",),
    "csv": ("tsv",),
    "json": ("jsonl", "ndjson"),
    "parquet": (),
    PROBABILITIES: ("matrix", "prob", "bpp", "npy", "npz", "h5", "hdf5"),
    REACTIVITIES: ("rdat", "shape", "map", "dms"),
}
FORMAT_OF = {alias: name for name, aliases in FORMAT_NAMES.items() for alias in (name, *aliases)}

SAY_PER_BASE = (
    "for one number for each base, say what it means with per_base or --per-base: unpaired, paired or reactivity"
)

_THRESHOLD = 'the threshold must be a probability, at least 0 and below 1, or "validation"'

Field = Literal["id", "sequence", "structure", "family", "clan", "split", "fold", "reactivity", "reagent"]
PerBase = Literal["unpaired", "paired", "reactivity"]


def _threshold(value: object) -> object:
    try:
        return value if value == "validation" else float(str(value))
    except ValueError:
        raise ValueError(_THRESHOLD) from None


def _which(value: object) -> object:
    which = int(value) if isinstance(value, str) and re.fullmatch(r"-?\d+", value) else value
    if which is None or (isinstance(which, str) and which.strip()) or (type(which) is int and which > 0):
        return which
    raise ValueError("it must be first, last, lowest, joined, a number from 1, or a label")


def _format(name: str) -> str:
    if name.lower() not in FORMAT_OF:
        raise ValueError(unknown("format", name, FORMAT_NAMES))
    return FORMAT_OF[name.lower()]


class ListOptions(Settings):
    """What files and Python values share: how their lists of pairs count."""

    index_base: Literal[0, 1] | None = None  # what lists of pairs count from; unless stated, 1 in files and 0 in Python

    def counts_from(self, usual: int = 1) -> int:
        return usual if self.index_base is None else self.index_base

    def base_in_doubt(self, usual: int = 1) -> int | None:
        """The index base to check against the chemistry. A user overrules that check by stating the usual one."""
        return None if self.index_base == usual else self.counts_from(usual)


class ReadOptions(ListOptions):
    """How to read files whose content and usual column names don't say."""

    # Files of predictions may still hold the truth, which must not be taken for the prediction.
    reads_predictions: ClassVar[bool] = False

    columns: dict[Field, str] = {}  # a field's column, or array in .npz or HDF5, as in { structure = "mfe" }
    select: dict[str, str] = {}  # keep only the rows with these values, as in { method = "UFold" }
    # What the files are, such as "ct". In a folder, only the files of that format are read.
    format: Annotated[str, AfterValidator(_format)] | None = None
    # Which of an RNA's structures counts: "first", "last", "lowest", "joined", its number or its label.
    structure: Annotated[int | str | None, BeforeValidator(_which)] = None
    reagent: str | None = None  # what reactivities were measured with, where the files don't say


class MatrixOptions(ListOptions):
    """What a model's numbers mean: how its matrices become pair probabilities, and those become pairs."""

    may_be_shifted: ClassVar[bool] = True  # its matrices come from elsewhere, and may start at the wrong row

    # Pairs above this are taken. "validation" takes the best on the validation RNAs, and is the default with `scores`.
    threshold: Annotated[float | Literal["validation"], BeforeValidator(_threshold)] = DEFAULT_THRESHOLD
    scores: bool = False  # the matrices are no probabilities, but scores of any sign or scale; higher means paired
    logits: bool = False  # the values need a sigmoid
    padded: bool = False  # rows and columns past the RNA's end are dropped
    trim: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)  # rows and columns to drop at the start and at the end
    nan_as_zero: bool = False  # NaN marks a pair that cannot form
    square_roots: bool | None = None  # the values are square roots of probabilities; unless stated, bench checks
    per_base: PerBase | None = None  # the answer is one number for each base: "unpaired", "paired" or "reactivity"

    @model_validator(mode="after")
    def _suit_the_scale(self) -> Self:
        if not self.scores:
            if self.threshold != "validation" and not 0 <= self.threshold < 1:
                raise ValueError(f"threshold = {self.threshold:g}: {_THRESHOLD}; on another scale, set scores = true")
        elif self.logits or self.square_roots or self.per_base:
            raise ValueError("scores are ranked as they are, so leave out logits, square_roots and per_base")
        elif "threshold" not in self.model_fields_set:
            self.threshold = "validation"
        return self


class PredictionOptions(ReadOptions, MatrixOptions):
    reads_predictions: ClassVar[bool] = True


FOR_MATRICES = set(MatrixOptions.model_fields) - {"index_base"}
_DEFAULTS = {key: field.default for key, field in PredictionOptions.model_fields.items() if key != "format"}


def stated(options: ListOptions) -> set[str]:
    """The reading options that differ from their defaults. Counting from 1 is the default of every file."""
    given = {key for key in options.model_fields_set & _DEFAULTS.keys() if getattr(options, key) != _DEFAULTS[key]}
    return given - {"index_base"} if options.index_base else given


def refuse_unused(options: ListOptions, usable: set[str], label: str, what: str) -> None:
    """An option that has no effect was meant for other files, or to do something that it does not."""
    for key in sorted(stated(options) - usable):
        flag = {"columns": "column"}.get(key, key).replace("_", "-")
        flag = f"--{flag}" if isinstance(options, MatrixOptions) or key == "reagent" else f"--reference-{flag}"
        raise UserError(f"{label}: it holds {what}, which cannot use {key} ({flag}); leave that option out")
