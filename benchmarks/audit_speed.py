"""`bench audit` against another checkout of bench, and whether both give the same answer.

train    6,000 random RNAs against 48,000, of which 600 hide a relative on either side of the rule
task     the task's own audit for bpRNA's 13,419 RNAs in five folds, or for the first --size of them
ts0      TS0 against a million random sequences, or --size
"""

import argparse
import csv
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from leak_search import relative

HERE = Path(__file__).parents[1]
LENGTHS = (60, 140)


def drawn(count: int, dice: random.Random) -> list[str]:
    return ["".join(dice.choices("ACGU", k=dice.randint(*LENGTHS))) for _ in range(count)]


def prepare(case: str, size: int | None, folder: Path) -> list[str]:
    """Write the case's files, and give the arguments of `bench audit`."""
    dice = random.Random(7)
    if case == "task":
        config = '[tasks.large]\ndataset = "bprna"\nsplit = "kfold"\nfolds = 5\n'
        (folder / "bench.toml").write_text(config + (f"test_size = {size}\n" if size else ""))
        return ["large"]
    training = drawn(47_400 if case == "train" else size or 1_000_000, dice)
    if case == "train":
        test = drawn(6000, dice)
        training += [relative(sequence, dice) for sequence in test[::10]]
        dice.shuffle(training)
        (folder / "test.dbn").write_text("".join(f">r{at}\n{one}\n{'.' * len(one)}\n" for at, one in enumerate(test)))
        (folder / "bench.toml").write_text('[tasks.large]\ndata = "test.dbn"\n')
    (folder / "train.fa").write_text("".join(f">t{at}\n{one}\n" for at, one in enumerate(training)))
    return ["large" if case == "train" else "bprna-ts0", "--train", "train.fa"]


def audited(checkout: Path, folder: Path, arguments: list[str]) -> tuple[float, list[dict[str, str]]]:
    """Its processor time, workers included, and its rows."""
    with TemporaryDirectory() as scratch:
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "BENCH_CACHE_DIR": scratch}
        outputs = ["--results", f"{scratch}/results", "--out", f"{scratch}/rows.csv"]
        command = [sys.executable, "-m", "bench", "audit", *arguments, *outputs]
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        rows = list(csv.DictReader(Path(scratch, "rows.csv").read_text().splitlines()))
    leaked = sum(row["leaked"].lower() == "true" for row in rows)
    print(
        f"{checkout}: {seconds:.1f} s of processor time, {time.perf_counter() - started:.1f} s in all; {leaked} leaked"
    )
    return seconds, rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=("train", "task", "ts0"))
    parser.add_argument("other", type=Path, nargs="?", help="the other checkout")
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--size", type=int)
    parser.add_argument("--jobs", help="for this checkout")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        arguments = prepare(given.case, given.size, Path(name))
        arguments += ["--data-dir", str(given.data_dir.resolve())] if given.data_dir else []
        ours, our_rows = audited(HERE, Path(name), arguments + (["--jobs", given.jobs] if given.jobs else []))
        if given.other:
            theirs, their_rows = audited(given.other, Path(name), arguments)
            pairs = list(zip(our_rows, their_rows, strict=True))
            differing = {column: sum(one[column] != other[column] for one, other in pairs) for column in our_rows[0]}
            print(f"{theirs / ours:.2f} times as fast for each core; rows that differ: {differing}")


if __name__ == "__main__":
    main()
