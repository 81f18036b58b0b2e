"""Processor time of `bench score`, against another checkout of bench, on seeded random RNAs."""

import argparse
import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from verify_speed import structure

from bench.structure import from_brackets

HERE = Path(__file__).parents[1]
LIBRARIES = "numpy, typer, pydantic.main, pydantic.fields, bs4, rich.table, rich.console"  # all that `score` needs


def write_files(folder: Path, count: int) -> None:
    dice = random.Random(0)
    files = {"true.dbn": "", "mine.dbn": "", "mine.csv": "id,pairs\n"}
    for number in range(count):
        truth = structure(dice)
        truth = "[[" + truth.replace("...", "]].", 1) if number % 10 == 0 else truth  # a pseudoknot
        bases = truth.translate(str.maketrans("([)]", "GGCC"))
        sequence = "".join(dice.choice("ACGU") if base == "." else base for base in bases)
        guess = truth.replace("(....)", "......", dice.randint(0, 2)).replace(".....", "(...)", dice.randint(0, 2))
        files["true.dbn"] += f">rna{number}\n{sequence}\n{truth}\n"
        files["mine.dbn"] += f">rna{number}\n{sequence}\n{guess} ({-dice.uniform(1, 60):6.2f})\n"
        files["mine.csv"] += f'rna{number},"{(from_brackets(guess) + 1).tolist()}"\n'
    for name, text in files.items():
        (folder / name).write_text(text)


def seconds(checkout: Path, folder: Path, arguments: list[str], repeats: int) -> float:
    """The least of a few tries."""
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}  # as when installed
    environment, times = os.environ | compiled | {"PYTHONPATH": str(checkout.resolve())}, []
    for _ in range(repeats):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("against", type=Path, help="the other checkout")
    parser.add_argument("--rnas", type=int, default=13_000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for count, predicted in ((3, "mine.dbn"), (options.rnas, "mine.dbn"), (options.rnas, "mine.csv")):
            write_files(folder, count)
            command, repeats = ["-m", "bench", "score", "true.dbn", predicted], 4 if count == 3 else 1
            theirs, ours = (seconds(checkout, folder, command, repeats) for checkout in (options.against, HERE))
            print(f"{count:,} RNAs, {predicted}: {ours:.2f} s against {theirs:.2f} s, a ratio of {ours / theirs:.2f}")
        for modules in ("numpy, typer", LIBRARIES):
            print(f"import {modules}: {seconds(HERE, folder, ['-c', f'import {modules}'], 4):.2f} s")


if __name__ == "__main__":
    main()
