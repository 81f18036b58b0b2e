"""Processor time of `bench verify`, `table` and `evaluate` on a large task, against another checkout of bench.

That checkout makes the results, from seeded random structures, so that both read the same files. One of its models
stands in for the baseline, so that `evaluate` has nothing to fold.
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parents[1]


def structure(dice: random.Random, depth: int = 0) -> str:
    """About 130 nt, with hairpins, internal loops and multiloops."""
    branches = dice.choice([1, 1, 2, 3] if depth < 2 else [0, 0, 0, 1])
    inside = "".join("." * dice.randint(0, 5) + structure(dice, depth + 1) for _ in range(branches))
    stem = dice.randint(3, 8)
    return "(" * stem + inside + "." * dice.randint(3, 9) + ")" * stem


def write_task(folder: Path, count: int, models: int) -> None:
    dice, files = random.Random(0), {"truth": ["id,sequence,structure,family"]}
    for number in range(count):
        truth = structure(dice)
        bases = truth.replace("(", "G").replace(")", "C")
        sequence = "".join(dice.choice("ACGU") if base == "." else base for base in bases)
        files["truth"].append(f"rna{number},{sequence},{truth},family{number % 500}")
        for model in range(models):
            guess = truth.replace("(....)", "......", dice.randint(0, 2)).replace(".....", "(...)", dice.randint(0, 2))
            files.setdefault(f"model{model}", ["id,structure"]).append(f"rna{number},{guess}")
    config = '[tasks.large]\ndata = "truth.csv"\nsplit = "none"\n'
    for name, lines in files.items():
        (folder / f"{name}.csv").write_text("\n".join(lines))
        config += "" if name == "truth" else f'[models.{name}]\nkind = "predictions"\npath = "{name}.csv"\n'
    (folder / "bench.toml").write_text(config + 'role = "baseline"\n')


def seconds(checkout: Path, folder: Path, command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "BENCH_CACHE_DIR": str(folder / "cache")}
    words = [sys.executable, "-m", "bench", *command.split()]
    subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("against", type=Path, help="the other checkout")
    parser.add_argument("--rnas", type=int, default=13_000)
    parser.add_argument("--models", type=int, default=2)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        write_task(folder := Path(scratch), arguments.rnas, arguments.models)
        seconds(arguments.against, folder, "run-all")
        for copy in ("theirs", "ours"):
            shutil.copytree(folder / "results", folder / copy)
        shutil.rmtree(folder / "cache")  # or only the other checkout would have read the task before
        commands = {"verify": "verify", "table": "table", "table again": "table"}
        for label, name in (("evaluate", "first"), ("evaluate again", "second")):
            commands[label] = f"evaluate model0.csv --task large --name {name}"
        for label, command in commands.items():
            theirs = seconds(arguments.against, folder, f"{command} --results theirs")
            ours = seconds(HERE, folder, f"{command} --results ours")
            print(f"{label}: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()
