"""What a language model will cost on this machine, worked out from its shapes before anything large is loaded."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from rich.filesize import decimal

from bench.models.encoders.threads import torch_map
from bench.workers import cores

_COMPONENTS = 32  # what the probe keeps of a layer
_PROBE_SECONDS_A_CELL = 30 * 0.5e-6  # the most epochs, at the fastest kernel's rate in docs/performance.md
_PROBE_THREADS, _GAIN_FROM_THREADS = 8, 0.56  # a probe can use 8 threads, and then runs 8 ** 0.56 = 3.2 times as fast


@dataclass(frozen=True)
class Workload:
    """A network, and where it will run."""

    weights: int  # those that each token is multiplied by
    device: str
    cores: int  # if the device is the CPU
    width: int = 512
    depth: int = 0
    dtype: str = "float32"
    pad_to: int = 0

    def duration(self, lengths: Sequence[int], passes: Sequence[int]) -> str:
        """Of so many passes over an RNA of each length, as the start of a sentence."""
        tokens = (max(length, self.pad_to) for length in lengths)
        each = (2 * self.weights * count + 4 * self.depth * self.width * count**2 for count in tokens)
        operations = sum(times * one for times, one in zip(passes, each, strict=True))
        seconds = operations / _operations_a_second(self.width, self.device, self.dtype)
        if self.device == "cpu":
            return f"On {_counted(self.cores, 'core')}, about {_duration(seconds / self.cores)}"
        return f"On {self.device}, about {_duration(seconds)}"


def probe_costs(workload: Workload, lengths: Sequence[int], layers: int, probes: int) -> list[str]:
    """For RNAs of these lengths, if none of them is in the cache."""
    load = max(probes / cores(), 1 / _PROBE_THREADS)
    seconds = sum(length**2 for length in lengths) * _PROBE_SECONDS_A_CELL * max(load, load**_GAIN_FROM_THREADS)
    training = (
        f"up to about {_duration(seconds)} for a fold's {_counted(probes, 'probe')} on {_counted(cores(), 'core')}"
    )
    if layers == 1 and workload.device == "cpu":
        return [
            f"{workload.duration(lengths, [1] * len(lengths))} to embed {len(lengths):,} RNAs, and {training}.",
            f"Its embeddings take {decimal(4 * workload.width * sum(lengths))} in the cache.",
        ]
    return [
        f"{workload.duration(lengths, [2] * len(lengths))} for a fold's two passes over {len(lengths):,} RNAs, "
        f"and {training}.",
        f"A fold's reduced layers take {decimal(4 * _COMPONENTS * layers * sum(lengths))} in the cache, "
        f"and the first pass {decimal(8 * workload.width**2 * layers)} while it lasts.",
    ]


def map_cost(workload: Workload | None, lengths: Sequence[int]) -> str:
    passes = [3 * length + 1 for length in lengths]
    work = f"{sum(passes):,} passes that the dependency maps of {len(lengths):,} RNAs take"
    if workload is None:
        return f"State its parameter_count for an estimate of the {work}."
    return f"{workload.duration(lengths, passes)} for the {work}."


def multiplied_weights(network: Any) -> int:
    """Embedding tables are only looked up."""
    import torch

    modules = (module for module in network.modules() if not isinstance(module, torch.nn.Embedding))
    return sum(weight.numel() for module in modules for weight in module.parameters(recurse=False))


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
