"""How often the paired test calls a difference significant when there is none. It should be 5 % at most.

Each simulated RNA's difference is its family's effect plus its own noise. The families' sizes are two lopsided designs
and those of the committed results. The last two tables add the noise of training, which moves all of a run's RNAs
alike: to both models, and then to one that is set against a fixed baseline.

    python benchmarks/false_positives.py
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from bench.analysis.board import boards
from bench.results.reference import reference_store
from bench.scoring.counts import Integers, Values
from bench.scoring.paired import ALPHA, Mean, Spread, paired

TRIALS = 10_000
SHARED = (0, 0.5, 0.9)  # of the variance, within a family
LOPSIDED = {"200 + 19 × 5": [200] + [5] * 19, "80, 15 and 5": [80, 15, 5]}
RNAS, SD_OF_A_DIFFERENCE, SD_OF_A_RUN = 100, 0.1, 0.012
AGAINST_A_BASELINE = list(product((100, 1305), (0.003, 0.01, 0.03, 0.1)))  # RNAs, and the SD between runs


def designs() -> dict[str, Integers]:
    """Each RNA's family. Tasks with the same families are listed once."""
    found = {name: np.repeat(np.arange(len(sizes)), sizes) for name, sizes in LOPSIDED.items()}
    for board in boards(reference_store().results()):
        if not any(np.array_equal(board.family_codes, families) for families in found.values()):
            found[f"`{board.name}`"] = board.family_codes
    return found


def null_differences(families: Integers, shared: float) -> Iterator[Values]:
    random = np.random.RandomState(0)
    for _ in range(TRIALS):
        effects, noise = random.normal(size=families.max() + 1), random.normal(size=len(families))
        yield shared**0.5 * effects[families] + (1 - shared) ** 0.5 * noise


def rate(families: Integers, shared: float, *, by_family: bool = True) -> str:
    tested_by = families if by_family else None
    zero = Mean.of(np.zeros(len(families)), tested_by)
    hits = sum(paired(Mean.of(gaps, tested_by), zero).p < ALPHA for gaps in null_differences(families, shared))
    return f"{100 * hits / TRIALS:.1f} %"


def rate_with_training_noise(runs: int, rnas: int, sd: float, *, trained: int, counted: bool = True) -> str:
    """Of two equal models, `trained` are each the mean of `runs` runs. The test knows their spread if `counted`."""
    random, zero, hits = np.random.RandomState(0), Mean.of(np.zeros(rnas)), 0
    for _ in range(TRIALS):
        models = random.normal(scale=sd, size=(trained, runs))
        gaps = Mean.of(random.normal(models[0].mean() - models[1:].sum() / runs, SD_OF_A_DIFFERENCE, size=rnas))
        spreads = [Spread(float(scores.std(ddof=1)), runs, runs) for scores in models if counted]
        hits += paired(gaps, zero, spreads).p < ALPHA
    return f"{100 * hits / TRIALS:.1f} %"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def main() -> None:
    shares = [f"{share:.0%} shared" for share in SHARED]
    print_row("families", "RNAs", "effective families", *shares, "plain t-test, 50% shared")
    print_row(*["---"] * (4 + len(SHARED)))
    for name, families in designs().items():
        effective = Mean.of(np.zeros(len(families)), families).effective_families
        rates = [*(rate(families, share) for share in SHARED), rate(families, 0.5, by_family=False)]
        print_row(name, f"{len(families):,}", f"{effective:.1f}", *rates)
    print()
    print_row("training runs of each model", "with their spread", "without")
    print_row(*["---"] * 3)
    for runs in (2, 3, 5):
        both = partial(rate_with_training_noise, runs, RNAS, SD_OF_A_RUN, trained=2)
        print_row(runs, both(), both(counted=False))
    print()
    print_row("runs, against a fixed baseline", *(f"{rnas:,} RNAs, SD {sd}" for rnas, sd in AGAINST_A_BASELINE))
    print_row(*["---"] * (1 + len(AGAINST_A_BASELINE)))
    for runs in (2, 3, 5):
        print_row(runs, *(rate_with_training_noise(runs, *design, trained=1) for design in AGAINST_A_BASELINE))


if __name__ == "__main__":
    main()
