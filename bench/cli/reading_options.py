"""The options that say how to read predictions. Each is a key of a `predictions` model."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from typing import Annotated, Any

from typer import Option

from bench.errors import UserError
from bench.reading.repeats import once_each

Assignments = list[str] | None
_BASE = "What predicted pair lists count from; 1 by default."
_FORMAT = "What the predictions are: dbn, st, ct, bpseq, stockholm, pairs, csv, json, parquet or probabilities."
_WHICH = "Which of an RNA's structures: first, last, lowest, a number or a label."
_THRESHOLD = "Pairs above this value are taken: 0.5, a number or 'validation'."
_TRIM = "Rows and columns of special tokens to drop, as in 1,1."
_ROOTS = "Whether the values are square roots of probabilities."
_PER_BASE = "The predictions are one number for each base: unpaired or paired (a probability), or reactivity."


def reading_settings(
    column: Annotated[Assignments, Option(metavar="FIELD=NAME", help="A column of the predicted table.")] = None,
    select: Annotated[Assignments, Option(metavar="COLUMN=VALUE", help="Use only these predicted rows.")] = None,
    index_base: Annotated[int | None, Option(min=0, max=1, help=_BASE)] = None,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMAT)] = None,
    structure: Annotated[str | None, Option(metavar="WHICH", help=_WHICH)] = None,
    per_base: Annotated[str | None, Option(metavar="MEANING", help=_PER_BASE)] = None,
    threshold: Annotated[str | None, Option(metavar="P", help=_THRESHOLD)] = None,
    scores: Annotated[bool | None, Option("--scores", help="The matrices hold scores of any sign or scale.")] = None,
    logits: Annotated[bool | None, Option("--logits", help="The matrices hold logits.")] = None,
    padded: Annotated[bool | None, Option("--padded", help="The matrices are padded at the end.")] = None,
    trim: Annotated[str | None, Option(metavar="START,END", help=_TRIM)] = None,
    nan_as_zero: Annotated[bool | None, Option("--nan-as-zero", help="Read NaN as a probability of 0.")] = None,
    square_roots: Annotated[bool | None, Option(help=_ROOTS, show_default=False)] = None,
) -> dict[str, Any]:
    """The config keys for the options that were given."""
    given = dict(locals())  # the options, by name
    given["columns"], given["select"] = _assignments(given.pop("column")), _assignments(select)
    given["trim"] = None if trim is None else _two_numbers(trim)
    return {key: value for key, value in given.items() if value is not None}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command those options. Its first parameter receives their config keys."""
    shared, (_, *own) = signature(reading_settings).parameters, signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        command(reading_settings(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run


def _assignments(given: Assignments) -> dict[str, str] | None:
    if stray := [text for text in given or [] if "=" not in text]:
        raise UserError(f"expected NAME=VALUE, not {stray[0]!r}")
    return once_each(text.partition("=")[::2] for text in given) if given else None


def _two_numbers(text: str) -> list[int]:
    numbers = text.strip("[]").replace(",", " ").split()
    if len(numbers) != 2 or not all(number.isdecimal() for number in numbers):
        raise UserError(f"--trim takes the rows to drop at the start and at the end, as in 1,1, not {text!r}")
    return [int(number) for number in numbers]
