"""How long `bench.score` takes on a validation set in memory, against the same RNAs in files.

Usage: python benchmarks/epoch_scoring.py [--rnas N]
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import RNA

import bench
from bench.structure import from_brackets, to_brackets

LENGTH, REPEATS = 100, 3


def seconds(work: Callable[[], object]) -> float:
    """Processor time, the least of a few tries."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rnas", type=int, default=1000)
    count = parser.parse_args().rnas
    dice, noise = random.Random(0), np.random.default_rng(0)
    sequences = ["".join(dice.choices("ACGU", k=LENGTH)) for _ in range(count)]
    true = [RNA.fold(sequence)[0] for sequence in sequences]
    rnas = [bench.Rna(f"rna-{n}", sequences[n], from_brackets(true[n])) for n in range(count)]
    pairs = [np.where(noise.random((len(rna.pairs), 1)) < 0.7, rna.pairs, -1) for rna in rnas]
    pairs = [kept[kept[:, 0] >= 0] for kept in pairs]
    brackets = [to_brackets(kept, LENGTH) for kept in pairs]
    matrices = noise.random((count, LENGTH, LENGTH), dtype=np.float32) / 100
    for matrix, kept in zip(matrices, pairs, strict=True):
        matrix[tuple(kept.T)] = 0.9

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("true.dbn", "predicted.dbn")]
        for path, structures in zip(files, (true, brackets), strict=True):
            path.write_text("".join(f">{r.id}\n{r.sequence}\n{s}\n" for r, s in zip(rnas, structures, strict=True)))
        from_files = seconds(partial(bench.score, *files))
    print(f"{count:,} RNAs of {LENGTH} nt, every metric with its interval, in processor time")
    print(f"{'files':<22}{from_files:.2f} s")
    cases = {"brackets, brackets": (true, brackets), "Rnas, pairs": (rnas, pairs), "Rnas, matrices": (rnas, matrices)}
    for name, arguments in cases.items():
        taken = seconds(partial(bench.score, *arguments))
        print(f"{name:<22}{taken:.2f} s, {taken / from_files:.2f} times the files'")


if __name__ == "__main__":
    main()
