"""What a language model will cost on this machine, worked out from its shapes before anything large is loaded."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from rich.filesize import decimal

from bench.models.encoders.hardware import torch_map
from bench.workers import cores

_COMPONENTS = 32  # what the probe keeps of a layer
_PROBE_SECONDS_A_CELL = 30 * 0.5e-6  # the most epochs, at the fastest kernel's rate in docs/performance.md
_PROBE_THREADS, _GAIN_FROM_THREADS = 8, 0.56  # a probe can use 8 threads, and then runs 8 ** 0.56 = 3.2 times as fast


@dataclass(frozen=True)
class Workload:
    """A network, and where it will run."""

    weights: int  # those that each token is multiplied by; 0 if that is not known
    device: str
    width: int = 512
    depth: int = 0
    dtype: str = "float32"
    pad_to: int = 0

    def of_probes(self, lengths: Sequence[int], layers: int, probes: int) -> list[str]:
        """For RNAs of these lengths, if none of them is in the cache."""
        load = max(probes / cores(), 1 / _PROBE_THREADS)
        seconds = sum(length**2 for length in lengths) * _PROBE_SECONDS_A_CELL * max(load, load**_GAIN_FROM_THREADS)
        training = f"up to about {_duration(seconds)} for a fold's {_counted(probes, 'probe')}"
        training += f" on {_counted(cores(), 'core')}"
        if layers == 1 and self.device == "cpu":
            return [
                f"{self._time(lengths)} to embed {len(lengths):,} RNAs, and {training}.",
                f"Its embeddings take {decimal(4 * self.width * sum(lengths))} in the cache.",
            ]
        return [
            f"{self._time(lengths, lambda _: 2)} for a fold's two passes over {len(lengths):,} RNAs, and {training}.",
            f"A fold's reduced layers take {decimal(4 * _COMPONENTS * layers * sum(lengths))} in the cache, "
            f"and the first pass {decimal(8 * self.width**2 * layers)} while it lasts.",
        ]

    def of_maps(self, lengths: Sequence[int]) -> str:
        work = f"{3 * sum(lengths) + len(lengths):,} passes that the dependency maps of {len(lengths):,} RNAs take"
        if not self.weights:
            return f"State its parameter_count for an estimate of the {work}."
        return f"{self._time(lengths, lambda length: 3 * length + 1)} for the {work}."

    def _time(self, lengths: Sequence[int], passes: Callable[[int], int] = lambda length: 1) -> str:
        """Of so many passes over an RNA of each length, as the start of a sentence."""
        operations = 0
        for length in lengths:
            tokens = max(length, self.pad_to)
            operations += passes(length) * (2 * self.weights * tokens + 4 * self.depth * self.width * tokens**2)
        seconds = operations / _operations_a_second(self.width, self.device, self.dtype)
        if self.device == "cpu":
            return f"On {_counted(cores(), 'core')}, about {_duration(seconds / cores())}"
        return f"On {self.device}, about {_duration(seconds)}"


@cache  # measured once, so that models of one width get estimates that can be compared
def _operations_a_second(width: int, device: str, dtype: str) -> float:
    """The rate of one core, or of a GPU, on a product of the shape that takes most of an encoder's time."""
    import torch

    rows, clock = (128, time.thread_time) if device == "cpu" else (16_384, time.perf_counter)
    tokens = torch.ones(rows, width, device=device, dtype=getattr(torch, dtype))
    weights = tokens.new_ones(4 * width, width)

    def measure(seconds: float) -> float:
        start, products = clock(), 0
        while not products or clock() - start < seconds:
            torch.nn.functional.linear(tokens, weights)[0, 0].item()  # which waits for the device
            products += 1
        return 2 * rows * weights.numel() * products / (clock() - start)

    _warming_up, rate = torch_map(measure, [0.01, 0.2], threads=1)
    return rate


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"
