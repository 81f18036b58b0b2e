"""Peak memory of reducing 1,280-wide embeddings of all of TR0, against their size.

python benchmarks/reduction_memory.py [DATA_DIR [RNAS]]
"""

import resource
import sys
from pathlib import Path

import numpy as np

from bench.data.datasets import load_dataset
from bench.data.sources import Sources
from bench.models.base import Context, Model
from bench.probe.fitting import prepare_probe

WIDTH = 1280


class Noise(Model):
    cached = False

    def embed(self, queries, context):
        noise = np.random.default_rng(0).normal(size=(self.max_length, WIDTH)).astype(np.float32)
        return (noise[: len(query.sequence)] for query in queries)


def main() -> None:
    dataset = load_dataset("bprna", Sources(Path(sys.argv[1]) if sys.argv[1:] else None))
    train = [rna for rna in dataset.rnas if dataset.splits[rna.id] == "train"]
    train = train[: int(sys.argv[2])] if sys.argv[2:] else train
    lengths, inputs = [len(rna.sequence) for rna in train], {"protocol": "1", "revision": "", "training RNAs": ""}
    features = prepare_probe(Noise(kind="noise"), train, [], [], inputs, Context())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{len(features):,} RNAs, {sum(lengths) * WIDTH * 4 / 1e9:.1f} GB of embeddings, peak {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
