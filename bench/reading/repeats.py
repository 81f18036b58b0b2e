"""A name that is given twice, of which a dict would silently keep the last."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from bench.errors import UserError

Value = TypeVar("Value")


def told_apart(names: Iterable[str]) -> Iterator[str]:
    """Number each repeat of a name: in front, since a name may end in an extension or a base's number.

    >>> list(told_apart(["ss", "id", "ss"]))
    ['ss', 'id', '(2) ss']
    """
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"({seen[name]}) {name}"


def once_each(named: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for name, value in named:
        if name in found and found[name] != value:
            raise UserError(f"{name!r} is given twice with different values; keep one")
        found[name] = value
    return found
