"""A long measurement: shared out among processes, with a line of progress now and then."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from bench.errors import UserError
from bench.workers import Died, Link, Pool

Answer = TypeVar("Answer")
Say = Callable[[str], None]
Advance = Callable[[int], None]

SECONDS_BETWEEN_LINES = 10


class Ticker:
    def __init__(self, say: Say, what: str, total: int) -> None:
        self.say, self.what, self.total = say, what, total
        self.done = 0
        self.started = self.said = time.monotonic()

    def advance(self, count: int) -> None:
        self.done += count
        now = time.monotonic()
        if now - self.said >= SECONDS_BETWEEN_LINES and self.done < self.total:
            self.said = now
            left = timedelta(seconds=round((now - self.started) / self.done * (self.total - self.done)))
            self.say(f"{self.what}: {self.done / self.total:.0%} done, {left} left")


def shared_out(work: Callable[..., list[Answer]], items: Sequence[object], jobs: int, ticker: Ticker) -> list[Answer]:
    """`work(items, advance=...)` answers for each item, and tells its progress. Each of `jobs` processes gets some."""
    jobs = min(jobs, len(items))
    if jobs <= 1:
        return work(items, advance=ticker.advance)
    answers: list[Any] = [None] * len(items)
    shares = [(first, items[first::jobs]) for first in range(jobs)]
    with closing(Pool(partial(_do_share, work), shares, jobs).messages()) as messages:
        for (first, _), message in messages:
            if isinstance(message, Died):
                raise UserError(f"{ticker.what} failed: {message.reason}")
            if isinstance(message, list):
                answers[first::jobs] = message
            else:
                ticker.advance(message)
    return answers


def _do_share(work: Callable[..., list[Answer]], share: tuple[int, object], link: Link[int | list[Answer]]) -> bool:
    link.send(work(share[1], advance=link.send))
    return True
