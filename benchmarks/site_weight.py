"""The size of one task's pages when every model leaks other RNAs, on made-up RNAs as many and as long as TS0's.

    python benchmarks/site_weight.py [--models 12 24] [--rnas 1305] [--keep FOLDER]

Three models are scored. The others are copies of them, and each is given a list of leaked RNAs of its own.
`--keep` holds the results and the sites in a folder.
"""

import argparse
import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import build_site
from bench.data.families import known_families
from bench.results.schema import Leakage, Result
from bench.results.store import Store

RNAS, FAMILIES, LEAKED = 1305, 615, 40


def hairpin(pairs: int = 8) -> str:
    """31 nt, with the innermost of its eight pairs."""
    return f"{'(' * pairs}.......{')' * pairs}".center(23, ".") + "." * 8


def made_up_rnas(count: int) -> list[tuple[str, str, str, str]]:
    """Id, sequence, structure and family. Their mean length is about TS0's 136 nt."""
    dice = random.Random(0)
    families = dice.sample(sorted(name for name in known_families() if name.startswith("RF")), FAMILIES)
    rnas = []
    for number in range(count):
        structure = hairpin() * min(16, 2 + int(dice.expovariate(1 / 2.9)))
        sequence = "".join(dice.choices("ACGU", k=len(structure)))
        family = families[number if number < FAMILIES else int(FAMILIES * dice.random() ** 3)]
        rnas.append((f"made_up_RNA_{number:05}", sequence, structure, family))
    return rnas


def write_csv(path: Path, headings: list[str], rows: list) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([headings, *rows])


def score_originals(folder: Path, count: int) -> Store:
    rnas, config = made_up_rnas(count), '[tasks.large]\ndata = "large.csv"\nsplit = "none"\n'
    write_csv(folder / "large.csv", ["id", "sequence", "structure", "family"], rnas)
    for name in ("first", "second", "third"):
        dice = random.Random(name)
        rows = [
            (rna, sequence, "".join(hairpin(dice.randrange(9)) for _ in range(len(sequence) // len(hairpin()))))
            for rna, sequence, _, _ in rnas
        ]
        write_csv(folder / f"{name}.csv", ["id", "sequence", "structure"], rows)
        config += f'[models.{name}]\nkind = "predictions"\npath = "{name}.csv"\n'
    (folder / "bench.toml").write_text(config)
    subprocess.run([sys.executable, "-m", "bench", "run-all"], cwd=folder, check=True, capture_output=True)
    return Store(folder / "results")


def add_copy(original: Result, source: Store, target: Store, number: int) -> None:
    name, predicted = f"model-{number:03}", source.predicted(original)
    leaked = sorted(random.Random(number).sample(original.rnas.id, LEAKED))
    leakage = Leakage(
        training_file="train.fa", training_hash=name, training_size=1000, leaked=leaked, identical=[], shuffled_rate=0
    )
    changes = {
        "model": original.model.model_copy(update={"name": name}),
        "provenance": original.provenance.model_copy(update={"jobs": [name]}),
        "leakage": leakage,
    }
    result = original.model_copy(update=changes)
    target.save(target.result_path("large", name), result)
    target.save(target.predicted_path(result), predicted.model_copy(update={"jobs": [name]}))


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def measure(folder: Path, counts: list[int], rnas: int) -> None:
    source, target = score_originals(folder, rnas), Store(folder / "copies")
    originals = source.results()
    shutil.rmtree(target.root, ignore_errors=True)
    target.save(target.references_path(originals[0].task), source.references(originals[0].task))
    for count in sorted(counts):
        for number in range(len(target.result_paths()), count):
            add_copy(originals[number % len(originals)], source, target, number)
        site = folder / f"site-{count}"
        start = time.process_time()
        build_site(target.root, site)
        seconds = time.process_time() - start
        heaviest = max(site.rglob("*.html"), key=lambda path: path.stat().st_size)
        print(
            f"{count} models: the task's pages take {megabytes(site / 'tasks'):.2f} MB "
            f"and the site {megabytes(site):.1f} MB; "
            f"the most HTML is {heaviest.stat().st_size / 1e3:.0f} kB, in {heaviest.relative_to(site)}; "
            f"{seconds:.0f} s of processor time"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, nargs="+", default=[12, 24])
    parser.add_argument("--rnas", type=int, default=RNAS)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        measure(folder, arguments.models, arguments.rnas)


if __name__ == "__main__":
    main()
