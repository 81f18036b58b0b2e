"""Processor time of the statistics in `bench evaluate` on 13,050 RNAs, against another checkout of bench.

That is every interval of three models, then one's standing among them, with and without a tenth of the RNAs. The counts
are those of the committed results on TS0, ten times over.

    python benchmarks/standing_speed.py OTHER_CHECKOUT
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import astuple
from pathlib import Path

import numpy as np

from bench.analysis.board import Board
from bench.analysis.contest import standing
from bench.cli.terminal.standing import evaluation_record
from bench.results.estimates import scored_parts
from bench.results.reference import reference_store
from bench.results.schema import Result
from bench.results.store import load

COPIES = 10


def enlarged(result: Result) -> Result:
    columns = {name: np.tile(column, COPIES) for name, column in result.rnas.evidence.items()}
    ids = [f"{copy}-{name}" for copy in range(COPIES) for name in result.rnas.id]
    families = [family and f"{copy}-{family}" for copy in range(COPIES) for family in result.family_names()]
    parts = scored_parts([columns], families, result.task, "predictor", id=ids)
    return result.model_copy(update=parts | {"leakage": None})


def measure() -> None:
    paths = (reference_store().result_path("bprna-ts0", name) for name in ("rnafold", "rnafold-mea", "copy-or-fold"))
    stored = [load(path, Result) for path in paths]
    start = time.process_time()
    board = Board("large", list(map(enlarged, stored)))
    whole, part = standing(board, "rnafold-mea"), standing(board, "rnafold-mea", board.ids[::10])
    evaluation_record(Path(), whole, part)
    seconds = time.process_time() - start
    numbers = {f"{one.model.name} {key}": astuple(value) for one in board.results for key, value in one.metrics.items()}
    print(json.dumps([seconds, numbers]))


def main() -> None:
    environments = (os.environ | {"PYTHONPATH": str(root)} for root in (sys.argv[1], Path(__file__).parents[1]))
    (theirs, before), (ours, after) = (
        json.loads(subprocess.check_output([sys.executable, __file__], env=one)) for one in environments
    )
    moved = np.nanmax(np.abs(np.array(list(before.values()), float) - np.array([after[key] for key in before], float)))
    print(f"{ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} times; no number moved by more than {moved:.0e}")


if __name__ == "__main__":
    main() if sys.argv[1:] else measure()
