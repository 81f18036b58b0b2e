"""The search for leaked RNAs, TS0 against 100,000 training sequences, beside aligning every pair.

python benchmarks/leak_search.py [DATA_DIR] [--sample N]

The training set is TR0, VL0, bpRNA-new and ArchiveII, filled up with mutated copies of those RNAs. It also hides
relatives of half of TS0, made to fall on either side of the rule. Both methods run on one core.
"""

import argparse
import random
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench.data.datasets import load_dataset
from bench.data.leaks.rule import edits_within, leaking_stretch, most_edits
from bench.data.leaks.search import neighbours
from bench.data.sources import Sources
from bench.structure import Query

TRAINING_SIZE = 100_000


def mutated(sequence: str, rate: float, dice: random.Random) -> str:
    """Of the changes, 70 % are substitutions, and the rest insertions and deletions alike."""
    bases = []
    for base in sequence:
        if dice.random() < rate:
            changes = [dice.choice("ACGU".replace(base, "")), base + dice.choice("ACGU"), ""]
            base = dice.choices(changes, weights=[70, 15, 15])[0]
        bases.append(base)
    return "".join(bases)


def relative(sequence: str, dice: random.Random) -> str:
    """75 to 100 % of the sequence, with 10 to 25 % of it changed, between random flanks."""
    length = round(len(sequence) * dice.uniform(0.75, 1))
    start = dice.randint(0, len(sequence) - length)
    before, after = ("".join(dice.choices("ACGU", k=dice.randrange(100))) for _ in range(2))
    return before + mutated(sequence[start : start + length], dice.uniform(0.1, 0.25), dice) + after


def make_sets(sources: Sources, dice: random.Random) -> tuple[list[str], list[Query]]:
    old, new = load_dataset("bprna", sources), load_dataset("bprna-new", sources)
    test = [rna.sequence for rna in old.rnas if old.splits[rna.id] == "test"]
    real = [rna.sequence for rna in old.rnas if old.splits[rna.id] != "test"]
    real += [rna.sequence for rna in new.rnas if new.splits[rna.id] == "test"]
    real += [rna.sequence for rna in load_dataset("archiveii", sources).rnas]
    training = real + [relative(sequence, dice) for sequence in test[::2]]
    training += [mutated(sequence, 0.15, dice) for sequence in dice.choices(real, k=TRAINING_SIZE - len(training))]
    dice.shuffle(training)
    return test, [Query(str(number), sequence) for number, sequence in enumerate(training)]


def by_every_pair(rna: str, training: list[Query]) -> bool:
    """One banded alignment for each pair. Stretches are tried only where it allows a leak, and until one is found."""
    limit, leaked = most_edits(len(rna)), False
    for one in training:
        edits = edits_within(rna, one.sequence, limit)
        if edits is not None and not leaked:
            leaked = leaking_stretch(rna, one.sequence, edits) is not None
    return leaked


def timed(label: str, work: Callable[[], list[bool]]) -> tuple[list[bool], float]:
    wall, processor = time.perf_counter(), time.process_time()
    leaked = work()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(
        f"{label}: {sum(leaked):,} of {len(leaked):,} leaked; {processor:.1f} s of processor time, {wall:.1f} s in all"
    )
    return leaked, processor


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data_dir", nargs="?", type=Path)
    parser.add_argument("--sample", type=int, help="align every pair for this many test RNAs only")
    arguments = parser.parse_args()
    dice = random.Random(0)
    test, training = make_sets(Sources(arguments.data_dir), dice)
    print(f"{len(training):,} training sequences, {sum(len(one.sequence) for one in training):,} bases")

    found, fast = timed("search", lambda: [one.leaked for one in neighbours(test, training)])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory {peak / 1e9:.2f} GB, with the data sets")

    chosen = dice.sample(range(len(test)), arguments.sample or len(test))
    label = "every pair, for a seeded sample of test RNAs" if arguments.sample else "every pair"
    true, slow = timed(label, lambda: [by_every_pair(test[index], training) for index in chosen])
    missed = sum(leaked and not found[index] for index, leaked in zip(chosen, true, strict=True))
    extra = sum(found[index] and not leaked for index, leaked in zip(chosen, true, strict=True))
    print(f"for each test RNA, the search is {(slow / len(chosen)) / (fast / len(test)):.1f} times as fast")
    print(f"it finds {1 - missed / sum(true):.2%}: it misses {missed}, and calls {extra} others leaked")


if __name__ == "__main__":
    main()
