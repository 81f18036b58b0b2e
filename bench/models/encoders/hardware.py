"""Running PyTorch within the machine: on which device, in batches that fit in memory, and on several cores."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from bench.errors import UserError

Item = TypeVar("Item")
Value = TypeVar("Value")

# Tokens in a batch, padding included: what stays in a processor's cache, and what keeps a large GPU busy.
_TOKENS_ON_THE_CPU, _TOKENS_ELSEWHERE = 1024, 16_384
# CUDA has an error of its own, but MPS and the CPU raise a plain RuntimeError, and another interpreter sends text.
_OUT_OF_MEMORY = re.compile("MemoryError|out of memory|Invalid buffer size|can't allocate memory")


def choose_device(wanted: str) -> str:
    if wanted != "auto":
        return wanted
    import torch

    accelerator = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    return accelerator.type if accelerator else "cpu"


def is_out_of_memory(error: Exception) -> bool:
    return bool(_OUT_OF_MEMORY.search(f"{type(error).__name__}: {error}"))


class Batches(Generic[Item]):
    """Of `batch_size` RNAs, or else of as many tokens as suit the device. Unless `ragged`, each has one length."""

    def __init__(self, length: Callable[[Item], int], batch_size: int | None, device: str, *, ragged: bool) -> None:
        self.length, self.device, self.ragged = length, device, ragged
        self.most_rnas = batch_size or math.inf
        self.most_tokens = math.inf if batch_size else _TOKENS_ON_THE_CPU if device == "cpu" else _TOKENS_ELSEWHERE

    def split(self, rnas: Iterable[Item]) -> Iterator[list[Item]]:
        """In order, so RNAs that come sorted by length need the least padding."""
        batch: list[Item] = []
        longest = 0
        for rna in rnas:
            length = self.length(rna)
            is_full = len(batch) >= self.most_rnas or (len(batch) + 1) * max(longest, length) > self.most_tokens
            if batch and (is_full or not (self.ragged or length == longest)):
                yield batch
                batch, longest = [], 0
            batch.append(rna)
            longest = max(longest, length)
        if batch:
            yield batch

    def run(self, network: Callable[[list[Item]], list[Value]], batch: list[Item]) -> list[Value]:
        """When memory runs out, this batch and all later ones are halved."""
        done: list[Value] = []
        while part := next(self.split(batch[len(done) :]), None):
            try:
                done += network(part)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                if len(part) == 1:
                    raise UserError(
                        f"one RNA of {self.length(part[0]):,} tokens does not fit in the memory of {self.device!r}; "
                        "try half precision, a lower max_length, or another device"
                    ) from None
                self.most_rnas = len(part) // 2
        return done


def torch_pool(threads: int) -> ThreadPoolExecutor:
    """Threads that each run PyTorch on one core: splitting an operation would change its rounding."""
    import torch

    return ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))


def torch_map(
    function: Callable[[Item], Value], items: Iterable[Item], threads: int, ahead: int = 0
) -> Iterator[Value]:
    """Like map, but it works on the next few items, or on the next `ahead`, while the caller uses a value."""
    begun: deque[Future[Value]] = deque()
    with torch_pool(threads) as pool:
        for item in items:
            begun.append(pool.submit(function, item))
            if len(begun) > (ahead or 4 * threads):
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
