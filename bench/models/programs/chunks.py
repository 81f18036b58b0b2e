"""Asking a program about many RNAs: in chunks, several at once, and so that a bad RNA costs no other."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from bench.errors import UserError
from bench.models.base import Answer, NoPrediction
from bench.models.programs.process import ProgramFailed
from bench.structure import Prediction, Query
from bench.workers import in_order

# One run of the program. It raises ProgramFailed, or gives an answer for each query. The event asks it to stop.
Call = Callable[[Sequence[Query], Event], list[Answer]]

_MOST_CALLS_AT_ONCE = 256
_FAILURES_BEFORE_DOUBT = 25
_ORDINARY_RNA = Query("rna0", "GGGCGCAAGCCUAGCUCAGUUGGUAGAGCAACGGAUUCGAAUCCGUAGGUCGCGGGUUCGAUUCCCGCUGCGCCCA")


class Chunked:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.stop = Event()
        self.has_worked = False
        self.failures = 0

    def answers(self, queries: Sequence[Query], size: int, calls_at_once: Callable[[], int]) -> Iterator[Answer]:
        """An answer for each query, in order, as soon as its chunk is done."""
        chunks = (queries[start : start + size] for start in range(0, len(queries), size))
        with ThreadPoolExecutor(_MOST_CALLS_AT_ONCE) as pool:
            try:
                yield from in_order(lambda chunk: pool.submit(self._settle, chunk), chunks, calls_at_once)
            finally:
                self.stop.set()

    def _settle(self, queries: Sequence[Query]) -> list[Answer]:
        """Halve a chunk that fails, and ask again for whatever is left out, until each failure is one RNA's own."""
        answers = self._attempt(queries)
        missing = [query for query, answer in zip(queries, answers, strict=True) if isinstance(answer, NoPrediction)]
        if not missing:
            return answers
        if len(queries) == 1:
            self._give_up_if_broken()
            return answers
        if len(missing) == len(queries):
            half = len(queries) // 2
            return self._settle(queries[:half]) + self._settle(queries[half:])
        again = iter(self._settle(missing))
        return [answer if isinstance(answer, Prediction) else next(again) for answer in answers]

    def _attempt(self, queries: Sequence[Query]) -> list[Answer]:
        try:
            answers = self.call(queries, self.stop)
        except ProgramFailed as failure:
            return [NoPrediction(failure.reason, str(failure))] * len(queries)
        if any(isinstance(answer, Prediction) for answer in answers):
            self.has_worked = True
        return answers

    def _give_up_if_broken(self) -> None:
        """A program that fails on everything is not run thousands of times to prove it."""
        self.failures += 1
        if self.failures >= _FAILURES_BEFORE_DOUBT and not self.has_worked:
            # Failures alone prove nothing: a resumed job has only the rejected RNAs left to ask for.
            (answer,) = self._attempt([_ORDINARY_RNA])
            if isinstance(answer, NoPrediction):
                raise UserError(f"no RNA was predicted: {answer.detail or answer.reason}")
