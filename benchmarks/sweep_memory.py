"""The memory and disk of a sweep over all 34 layers of RiNALMo giga's architecture, with random weights.

    python benchmarks/sweep_memory.py [LAYERS]

The RNAs fill one block of the first pass. More RNAs take more blocks, one after another, and no more memory.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from bench.models.base import Context
from bench.models.registry import make_models
from bench.probe.passes import BLOCK_ROWS, Passes
from bench.structure import Query

GIGA = {"model_type": "rinalmo", "num_hidden_layers": int(sys.argv[1]) - 1 if sys.argv[1:] else 33, "hidden_size": 1280}
LENGTH = 128


def main() -> None:
    table = {"kind": "huggingface", "id": "giga", "weights": "random", "architecture": GIGA, "layer": "all"}
    model = make_models("giga", table)["giga-layer0"]
    bases = np.random.RandomState(0).choice(list("ACGU"), (BLOCK_ROWS // LENGTH, LENGTH))
    rnas = [Query(str(number), "".join(row)) for number, row in enumerate(bases)]
    print("Forecast:", *model.forecast(rnas))
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        os.environ["BENCH_CACHE_DIR"] = folder
        start = time.process_time()
        Passes(model, rnas, {"protocol": "1", "revision": "", "training RNAs": ""}, Context()).features(rnas)
        seconds = time.process_time() - start
        disk = sum(path.stat().st_size for path in Path(folder).rglob("*.npz"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # Linux counts it in KiB
    print(f"Measured: {seconds:.0f} s of processor time, peak memory {peak / 1e9:.1f} GB, {disk / 1e6:.0f} MB on disk")


if __name__ == "__main__":
    main()
