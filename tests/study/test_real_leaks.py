"""Leaks against an independent count and a committed audit. These skip when the real data is absent."""

import pytest
from helpers import ROOT

from bench.api.tasks import named_task
from bench.data.leaks.search import neighbours
from bench.data.sources import Sources
from bench.results.records import Audit
from bench.results.store import Store, load
from bench.study.training_leaks import public_sequences

pytestmark = pytest.mark.xdist_group("real-data")

TASKS = ("atlas", "bprna-ts0", "bprna-new", "bprna-clan-seen", "pdb", "pdb-spot", "archiveii-family")
IDENTICAL = {
    ("Rivas TrainSetA", "Rivas TrainSetB"): [3, 61, 0, 15, 3, 16, 848],
    ("S-Processed",): [3, 40, 0, 1, 3, 11, 955],
    ("SRtrain150",): [0, 0, 0, 0, 14, 28, 0],
}


def test_the_test_rnas_whose_very_sequence_is_in_each_public_set(data_dir):
    tests = [named_task(name, None, data_dir).test for name in TASKS]
    for names, counts in IDENTICAL.items():
        known = {one.sequence for name in names for one in public_sequences(name, Sources(data_dir))}
        assert [sum(rna.sequence in known for rna in test) for test in tests] == counts, names


def test_the_search_finds_the_committed_leaks_among_many_near_misses(data_dir):
    task = named_task("archiveii-kfold", None, data_dir)
    committed = load(Store(ROOT / "results").audit_path(task.name, task.folds_hash), Audit)
    leaked = dict(zip(committed.id, committed.against["task"].leaked, strict=True))
    for fold in task.folds:
        found = neighbours([rna.sequence for rna in fold.test], (rna.query() for rna in fold.train), leaks_only=True)
        assert [one.leaked for one in found] == [leaked[rna.id] for rna in fold.test]
