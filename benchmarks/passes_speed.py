"""The processor time that a sweep's two passes spend outside the encoder, here and in a checkout of 7376697.

    python benchmarks/passes_speed.py OLD_CHECKOUT [RNAS [LAYERS]]
    python benchmarks/passes_speed.py --host-only [RNAS [LAYERS]]

The encoder has RiNALMo giga's width, and returns at once. The RNAs take a GPU's path: sorted, padded and batched.
"On the device" is the arithmetic on whole vectors, which a GPU takes over; at 7376697 the host did all of it.

That arithmetic takes a CPU minutes at the default size. --host-only makes the encoder 32 wide, which leaves the host
the same work, and counts the little arithmetic that remains as the host's too. So it gives an upper bound.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial, wraps
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from bench.cache import ArrayCache
from bench.models.base import Context
from bench.models.encoders.loading import Loader
from bench.models.registry import make_models
from bench.structure import Query

WIDTH = 32 if "--host-only" in sys.argv else 1280
NOISE = torch.randn(20_000, WIDTH, generator=torch.Generator().manual_seed(0))


class Instant(torch.nn.Module):
    dtype, config, base_model = torch.float32, SimpleNamespace(hidden_size=WIDTH), property(lambda self: self)

    def __init__(self, layers):
        super().__init__()
        self.layers = layers

    def forward(self, input_ids, **_):
        state = NOISE[: input_ids.numel()].view(*input_ids.shape, WIDTH)
        return SimpleNamespace(hidden_states=[state] * self.layers, last_hidden_state=state)


def timed(owner, name, seconds):
    @wraps(function := getattr(owner, name))
    def timing(*arguments):
        start, value = time.thread_time(), function(*arguments)
        seconds.append(time.thread_time() - start)
        return value

    setattr(owner, name, timing)


def measure(count: int, layers: int) -> tuple[float, float, float]:
    """The seconds in all, on the device, and in the one eigendecomposition of each layer."""
    dice = np.random.RandomState(0)
    rnas = [Query(str(n), "".join(dice.choice(list("ACGU"), dice.randint(30, 183)))) for n in range(count)]
    train, shape = rnas[: count * 6 // 7], {"model_type": "rinalmo", "num_hidden_layers": layers - 1}
    table = {"kind": "huggingface", "id": "x", "weights": "random", "architecture": shape, "layer": "all"}
    model = make_models("m", table | {"device": "cpu:0"})["m-layer0"]
    Loader.untrained = lambda *_: Instant(layers)
    model.inspect(rnas[:1])  # the imports
    from bench.probe import reduction

    on_device, once = [], []
    timed(reduction.Sums, "reduction", once)
    start = time.process_time()
    if hasattr(reduction, "in_double_precision"):
        from bench.models.encoders import encoding
        from bench.probe.passes import Passes

        encoding._by_token = lambda output, _, flat=encoding._by_token: Gathered(flat(output, _), on_device)
        for owner, name in (Passes, "_checked_rows"), (reduction.Sums, "add"), (reduction.Reduction, "__call__"):
            timed(owner, name, on_device)
        inputs = {"protocol": "1", "revision": "", "training RNAs": ""}
        Passes(model, train, inputs, Context()).features(train, rnas[len(train) :])
    else:
        passes = import_module("bench.probe.sweep").SharedPasses
        passes(model, train, partial(ArrayCache, "layers"), Context()).features(rnas, Context())
    return time.process_time() - start, sum(on_device), sum(once)


class Gathered:
    """Times the picking of each base's row from a batch's output."""

    def __init__(self, output, seconds):
        self.pick = output.__getitem__
        timed(self, "pick", seconds)

    def __getitem__(self, rows):
        return self.pick(rows)


def main() -> None:
    count, layers = map(int, [*sys.argv[2:], *("2100", "34")[len(sys.argv[2:]) :]])
    torch.set_num_threads(1)
    threadpool_limits(1)
    if sys.argv[1] == "--here":
        return print(*measure(count, layers))
    if sys.argv[1] == "--host-only":
        with tempfile.TemporaryDirectory() as os.environ["BENCH_CACHE_DIR"]:
            total, device, _ = measure(count, layers)
        return print(f"{count:,} RNAs, {layers} layers: {total - device:.1f} s on the host, {total:.1f} s at most")
    on_host = []
    for label, checkout in ("7376697", Path(sys.argv[1])), ("this checkout", Path(__file__).parents[1]):
        with tempfile.TemporaryDirectory() as cache:
            variables = os.environ | {"PYTHONPATH": str(checkout.resolve()), "BENCH_CACHE_DIR": cache}
            command = [sys.executable, __file__, "--here", str(count), str(layers)]
            total, device, once = map(float, subprocess.check_output(command, env=variables).split())
        on_host.append(total - device - once)
        print(
            f"{label}: {on_host[-1]:.2f} s on the host, {device:.2f} s on the device, {once:.2f} s for the components"
        )
    print(f"{count:,} RNAs, {layers} layers: the host's share is {on_host[0] / on_host[1]:.1f} times smaller")


if __name__ == "__main__":
    main()
