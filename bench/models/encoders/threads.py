"""Using several cores without changing a digit: one item to a thread, and one thread to an operation."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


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
