"""How long `bench run-all` takes with nothing to do, against its first run, on many random hairpins.

The model reads stored predictions, so the first run is as cheap as one can be, and the ratio as high.
"""

import argparse
import csv
import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.machine import cpu_name

CONFIG = """
[tasks.many]
data = "rnas.csv"
split = "none"

[models.stored]
kind = "predictions"
path = "rnas.csv"
"""


def write_rnas(path: Path, count: int) -> None:
    dice = random.Random(0)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "sequence", "structure", "family"])
        for number in range(count):
            stem = "".join(dice.choices("ACGU", k=dice.randint(10, 30)))
            loop = "".join(dice.choices("ACGU", k=dice.randint(20, 60)))
            sequence = stem + loop + stem[::-1].translate(str.maketrans("ACGU", "UGCA"))
            structure = "(" * len(stem) + "." * len(loop) + ")" * len(stem)
            table.writerow([f"rna{number}", sequence, structure, f"family{number % 100}"])


def cpu_seconds_of_a_run(folder: Path, options: list[str]) -> float:
    """Its workers' included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"BENCH_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-m", "bench", "run-all", *options]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rnas", type=int, default=50_000)
    parser.add_argument("--model", default="stored", help="or a built-in one, such as rnafold")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_rnas(folder / "rnas.csv", arguments.rnas)
        (folder / "bench.toml").write_text(CONFIG)
        first, again = (cpu_seconds_of_a_run(folder, ["--model", arguments.model]) for _ in range(2))
    print(f"{arguments.rnas:,} RNAs, {arguments.model}, on {cpu_name()}")
    print(f"first run {first:.1f} s of CPU, rerun {again:.1f} s: {again / first:.0%}")


if __name__ == "__main__":
    main()
