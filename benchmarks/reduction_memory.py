"""Peak memory of reducing 1,280-wide embeddings of all of TR0, against their size.

python benchmarks/reduction_memory.py [DATA_DIR]
"""

import resource
import sys
from pathlib import Path

import numpy as np

from bench.data.datasets import bprna
from bench.data.sources import Sources
from bench.probe.reduction import fit_reduction

WIDTH = 1280


def main() -> None:
    dataset = bprna(Sources(Path(sys.argv[1]) if sys.argv[1:] else None))
    lengths = [len(rna.sequence) for rna in dataset.rnas if dataset.splits[rna.id] == "train"]
    noise = np.random.default_rng(0).normal(size=(max(lengths), WIDTH)).astype(np.float32)
    reduce = fit_reduction(noise[:length].copy() for length in lengths)
    features = [reduce(noise[:length]) for length in lengths]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{len(features):,} RNAs, {sum(lengths) * WIDTH * 4 / 1e9:.1f} GB of embeddings, peak {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
