"""Seconds on the clock to fold seeded random RNAs through each way in, against a plain loop over ViennaRNA.

    python benchmarks/folding_speed.py [OTHER_CHECKOUT]

Each command is a fresh process with an empty cache. The other checkout's `run-all` is timed too.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parents[1]
CASES = {"one RNA of 100 nt": (1, 100), "one of 1,900 nt": (1, 1900), "1,000 of 200 nt": (1000, 200)}
PLAIN = ["-c", "import RNA; [RNA.fold(line.strip()) for line in open('rnas.fa') if line[0] != '>']"]
WAYS = {
    "bench.fold": ["-c", "import bench; bench.fold('rnas.fa')"],
    "bench fold": ["-m", "bench", "fold", "rnas.fa"],
    "bench fold --svg": ["-m", "bench", "fold", "rnas.fa", "--svg", "{scratch}/arcs.svg"],
    "bench fold --reactivity": ["-m", "bench", "fold", "rnas.fa", "--reactivity", "shape"],
    "bench run-all": ["-m", "bench", "run-all", "--results", "{scratch}/results"],
}


def write_rnas(folder: Path, count: int, length: int) -> None:
    dice = random.Random(length)
    rnas = {f"rna{number}": "".join(dice.choices("ACGU", k=length)) for number in range(count)}
    (folder / "rnas.fa").write_text("".join(f">{name}\n{bases}\n" for name, bases in rnas.items()))
    (folder / "rnas.dbn").write_text("".join(f">{name}\n{bases}\n{'.' * length}\n" for name, bases in rnas.items()))
    (folder / "bench.toml").write_text('[tasks.mine]\ndata = "rnas.dbn"\n[models.rnafold]\n')
    (folder / "shape").mkdir()
    for name in rnas:
        rows = (f"{position} {dice.expovariate(2):.3f}\n" for position in range(1, length + 1))
        (folder / "shape" / f"{name}.shape").write_text("".join(rows))


def seconds(arguments: list[str], folder: Path, checkout: Path = HERE) -> float:
    with TemporaryDirectory() as scratch:
        environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "BENCH_CACHE_DIR": f"{scratch}/cache"}
        command, start = [sys.executable, *(one.format(scratch=scratch) for one in arguments)], time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    for case, size in CASES.items():
        with TemporaryDirectory() as name:
            write_rnas(folder := Path(name), *size)
            plain = seconds(PLAIN, folder)
            print(f"{case}: the plain loop takes {plain:.2f} s")
            taken = {way: seconds(arguments, folder) for way, arguments in WAYS.items()}
            for other in sys.argv[1:]:
                taken[f"bench run-all in {other}"] = seconds(WAYS["bench run-all"], folder, Path(other))
            for way, time_taken in taken.items():
                print(f"  {way}: {time_taken:.2f} s, {time_taken / plain:.2f} times")


if __name__ == "__main__":
    main()
