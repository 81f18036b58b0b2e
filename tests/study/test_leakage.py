"""The rule for a leaked RNA, the search for them, and `bench audit`."""

import csv
import gzip
import random
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import TOY_TASK, bench, files_in, result, rna, run_config, write, write_table

from bench.api.tasks import named_task
from bench.data import progress
from bench.data.leaks import search
from bench.data.leaks.search import Neighbour, neighbours
from bench.data.sources import Sources
from bench.results.records import Audit
from bench.results.store import Store, load
from bench.structure import Query
from bench.study.audit import audit, least_tree_distance, stored_audit, tree_distance
from bench.study.training_leaks import audit_training, model_leakage


def drawn(length, seed):
    return "".join(random.Random(seed).choices("ACGU", k=length))


def changed(sequence, positions):
    """N matches no base, so each change costs exactly one edit."""
    return "".join("N" if index in positions else base for index, base in enumerate(sequence))


def aligned(sequence, training):
    neighbour = Neighbour(sequence)
    neighbour.consider([("t", training)])
    return neighbour


def leaked_by_definition(sequence, training):
    """Every stretch, by the textbook's table."""
    for start in range(len(sequence)):
        row = [0] * (len(training) + 1)
        for length, base in enumerate(sequence[start:], 1):
            above, row = row, [length]
            for index, other in enumerate(training):
                row.append(min(above[index] + (base != other), above[index + 1] + 1, row[-1] + 1))
            if 5 * length >= 4 * len(sequence) and 5 * min(row) <= length:
                return True
    return False


X = drawn(100, 0)


@pytest.mark.parametrize(
    ("training", "leaked", "identity"),
    [
        pytest.param(drawn(900, 1) + X + drawn(900, 2), True, 1, id="inside a longer one"),
        pytest.param(changed(X, range(2, 100, 5)), True, 0.8, id="80 % identical"),
        pytest.param(changed(X, range(40, 60)), True, 0.8, id="no shorter stretch would do"),
        pytest.param(changed(X, range(40, 61)), False, 0.79, id="79 % identical"),
        pytest.param(changed(X[:80], range(30, 46)), True, 0.8, id="80 % of it at 80 %"),
        pytest.param(changed(X[10:90], range(30, 47)), False, 0.63, id="80 % of it at 79 %"),
        pytest.param(X[:60], False, 0.6, id="60 % of it"),
        pytest.param(X[:50] + "N" * 20 + X[50:], True, 0.8, id="an insertion"),
    ],
)
def test_the_rule_at_its_edges(training, leaked, identity):
    found = aligned(X, training)
    assert (found.leaked, found.match.identity) == (leaked, pytest.approx(identity))


def test_the_shortcuts_agree_with_trying_every_stretch():
    dice, verdicts = random.Random(0), []
    for seed in range(300):
        sequence = drawn(dice.randint(1, 32), seed)
        edited = (dice.choice(["", "A", base + "C"]) if dice.random() < 0.3 else base for base in sequence)
        training = "G" + "".join(edited)[dice.randrange(4) :]
        verdicts.append(leaked_by_definition(sequence, training))
        assert aligned(sequence, training).leaked == verdicts[-1], (sequence, training)
    assert 50 < sum(verdicts) < 250


def test_the_search_finds_relatives_among_decoys_in_any_block(monkeypatch):
    monkeypatch.setattr(search, "BLOCK_BASES", 100_000)
    tests = [drawn(length, f"test {length}") for length in (25, 35, 50, 70, 100, 150, 400, 1200)]
    training = [Query("decoy", drawn(120, seed)) for seed in range(2000)]
    for number, sequence in enumerate(tests):  # no five bases in a row are left as they were
        relative = drawn(2000, -number - 1) + changed(sequence, range(2, len(sequence), 5)) + drawn(30, "end")
        training.insert(280 * number, Query(f"relative {number}", relative))
    *found, stranger = neighbours([*tests, drawn(100, "stranger")], training)
    assert all(one.leaked for one in found)
    assert [one.name for one in found[1:]] == [f"relative {number}" for number in range(1, len(tests))]
    assert stranger.name and not stranger.leaked and stranger.match.identity < 0.7


def test_a_control_that_leaks_is_found_in_any_block(monkeypatch):
    monkeypatch.setattr(search, "BLOCK_BASES", 20_000)
    training = [Query("decoy", drawn(120, seed + 1)) for seed in range(600)]
    training.insert(400, Query("match", changed(X, range(2, 100, 5))))
    controls = [X, drawn(100, "stranger")]
    assert [one.leaked for one in neighbours(controls, training, controls=controls)] == [True, False]


def test_the_nearest_is_one_that_leaks_and_then_the_closest():
    near_miss, part = Query("near miss", changed(X, range(40, 61))), Query("part", changed(X[:80], range(30, 40)))
    assert neighbours([X], [near_miss, part])[0].name == neighbours([X], [part, near_miss])[0].name == "part"
    assert neighbours([X], [part, Query("close", changed(X, {50})), near_miss])[0].name == "close"


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_the_sets(monkeypatch):
    monkeypatch.setattr("bench.data.leaks.search.BLOCK_BASES", 1_250)

    def search(size):
        return peak_memory(lambda: neighbours([X], (Query("t", drawn(200, seed + 1)) for seed in range(size))))

    assert search(1000) < 1.5 * search(100)


@pytest.fixture
def long_toy():
    """16 unrelated RNAs; r00, r04, r08 and r12 are tested."""
    rnas = [rna("((((....))))" + "." * 88, drawn(100, seed), f"r{seed:02}", f"f{seed % 2}") for seed in range(16)]
    write_table("toy.csv", rnas)
    write("bench.toml", TOY_TASK)
    return rnas


def rows_of(path):
    with open(path, newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_audit_against_a_file_however_it_was_saved(long_toy):
    sequences = {
        "host": drawn(300, "a") + long_toy[0].sequence + drawn(300, "b"),
        "=mutant": changed(long_toy[4].sequence, range(5, 100, 10)),
        "half": long_toy[8].sequence[:50],
    }
    write("train.fa", "".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))
    printed = " ".join(bench("audit", "toy", "--train", "train.fa", "--out", "audit.csv").out.split())
    assert "Leaked 2 (50.0%)" in printed and "by chance 0 (0.0%)" in printed
    rows = rows_of("audit.csv")
    assert [list(rows[name].values())[1:] for name in ("r00", "r04")] == [
        ["host", "1.0", "1.0", "true"],
        ["'=mutant", "0.9", "1.0", "true"],
    ]
    assert [rows[name]["leaked"] for name in ("r08", "r12")] == ["false", "false"]
    dna = {name: sequence.lower().replace("u", "t") for name, sequence in sequences.items()}
    wrapped = "".join(f">{name}\r\n{sequence[:40]}\r\n{sequence[40:]}\r\n" for name, sequence in dna.items())
    write("train.fa.gz", gzip.compress(wrapped.encode()))
    bench("audit", "toy", "--train", "train.fa.gz", "--out", "again.csv", "--force")
    assert rows_of("again.csv") == rows and not Path("results").exists()


def test_short_rnas_leak_by_chance_and_the_shuffled_rate_says_so():
    write_table("toy.csv", [rna("(...)....", drawn(9, seed), f"r{seed}") for seed in range(8)])
    write("bench.toml", TOY_TASK)
    write("train.fa", f">genome\n{drawn(20_000, 'genome')}\n")
    assert "by chance 2 (100.0%)" in " ".join(bench("audit", "toy", "--train", "train.fa").out.split())


def test_the_answer_is_cached_until_the_file_changes(long_toy):
    write("train.fa", f">a\n{long_toy[0].sequence}\n")
    assert "looking for" in bench("audit", "toy", "--train", "train.fa").err
    assert not bench("audit", "toy", "--train", "train.fa").err
    write("train.fa", f">a\n{long_toy[1].sequence}\n")
    assert "Leaked 0" in " ".join(bench("audit", "toy", "--train", "train.fa").out.split())


@pytest.mark.parametrize("content", [None, "", ">protein\nMEEPQSDPSVEPPLSQETFSDLWKLL\n"])
def test_a_bad_training_file_is_never_reported_as_free_of_leaks(long_toy, content):
    if content is not None:
        write("train.fa", content)
    assert "train.fa" in bench("audit", "toy", "--train", "train.fa", code=2).err


def test_out_never_overwrites_the_training_file(long_toy):
    write("train.csv", "sequence\nACGU\n")
    assert "would overwrite" in bench("audit", "toy", "--train", "train.csv", "--out", "./train.csv", code=2).err


def test_exported_folds_are_audited_one_by_one(long_toy):
    write_table("toy.csv", [*long_toy, replace(long_toy[0], id="copy", family="f1")])
    write("bench.toml", TOY_TASK + 'split = "family"\n[tasks.other]\ndata = "toy.csv"\n')
    bench("export", "toy", "--folds", "folds")
    for folder in ("folds", "folds/toy"):
        bench("audit", "toy", "--train", folder, "--out", "audit.csv")
        assert [name for name, row in rows_of("audit.csv").items() if row["leaked"] == "true"] == ["copy", "r00"]
        assert "not fold 'test' of task 'other'" in bench("audit", "other", "--train", folder, code=2).err
    printed = " ".join(bench("audit", "toy").out.split())
    assert "Sequences on both sides of a fold 1" in printed and "Clans on both sides of a fold 0" in printed


def test_the_tasks_audit_finds_an_rna_inside_a_longer_one_and_completes_an_older_file(long_toy, monkeypatch):
    long_toy[1] = rna("." * 500, drawn(200, "a") + long_toy[0].sequence + drawn(200, "b"), "host", "f1")
    write_table("toy.csv", long_toy)
    task, store, lines = named_task("toy", None, None), Store(Path("results")), []
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr("bench.data.nearest.QUERIES_AT_ONCE", 1)
    whole = audit(task, lines.append)
    assert whole.against["task"].leaked == [True, False, False, False] and max(whole.against["task"].identity) < 0.6
    assert any("comparing RNAs: 12% done" in line for line in lines)
    older = whole.model_copy(deep=True, update={"format_version": 1})
    older.against["task"].leaked = None
    store.save(path := store.audit_path("toy", task.folds_hash), older)
    assert stored_audit(task, store, lines.append) == load(path, Audit) == whole


def test_force_repairs_a_damaged_audit(long_toy):
    bench("audit", "toy")
    before = files_in("results")
    write(next(Path("results/toy/audit").iterdir()), "damaged")
    assert "--force" in bench("audit", "toy", code=2).err
    bench("audit", "toy", "--force")
    assert files_in("results") == before


def test_training_sequences_are_audited_with_the_run_and_rerun_no_job(long_toy):
    config = TOY_TASK + '[models.rnafold]\ntraining_sequences = "train.fa"\n'
    write("train.fa", f">a\n{long_toy[0].sequence}\n")
    run_config(config)
    assert result("rnafold")["leakage"]["leaked"] == ["r00"]
    write("train.fa", f">a\n{long_toy[4].sequence}\n")
    assert "0 of 1 jobs to run" in run_config(config).out
    assert result("rnafold")["leakage"]["leaked"] == ["r04"]


def test_processes_share_out_a_search_and_an_audit_and_change_no_answer(long_toy, monkeypatch):
    write("train.fa", f">a\n{long_toy[4].sequence}\n>b\n{changed(long_toy[8].sequence, {5, 50})}\n")
    task = named_task("toy", None, None)
    alone = audit_training(task, Path("train.fa"), print), audit(task)
    monkeypatch.setattr("bench.study.training_leaks.WORK_FOR_A_PROCESS", 1)
    monkeypatch.setattr("bench.study.audit.TEST_RNAS_FOR_A_PROCESS", 1)
    assert (audit_training(task, Path("train.fa"), print, force=True, jobs=2), audit(task, jobs=2)) == alone
    assert (alone[0][0].leaked, alone[0][0].identical) == (["r04", "r08"], ["r04"])


def test_the_bound_that_spares_tree_distances_is_never_above_one():
    dice = random.Random(0)

    def structure(depth=3):
        parts = (
            "." if depth == 0 or dice.random() < 0.6 else f"({structure(depth - 1)})" for _ in range(dice.randrange(4))
        )
        return "".join(parts)

    for _ in range(2000):
        first, second = structure() or ".", structure() or "."
        assert least_tree_distance(first, second) <= tree_distance(first, second) == tree_distance(second, first)


def test_a_models_file_and_the_public_sets_that_it_names_are_searched_as_one_and_once(long_toy, monkeypatch):
    sets = {"A": long_toy[4].sequence, "B": "GG" + long_toy[8].sequence, "C": X}
    monkeypatch.setattr("bench.study.training_leaks.PUBLIC_TRAINING_SETS", sets)
    monkeypatch.setattr("bench.study.training_leaks.public_sequences", lambda name, _: [Query("x", sets[name])])
    write("train.fa", f">a\n{long_toy[12].sequence}\n")
    task, lines = named_task("toy", None, None), []

    def leakage(path, names):
        return model_leakage(task, path, names, Sources(), lines.append)

    assert leakage(None, ["Rfam"]) is None
    public = leakage(None, ["B", "Rfam", "A"])
    assert (public.leaked, public.identical, public.searched) == (["r04", "r08"], ["r04"], ["A", "B"])
    assert leakage(None, ["A", "B"]) == public and len(lines) == 1
    both = leakage(Path("train.fa"), ["A"])
    assert (both.identical, both.training_size, both.training_file) == (["r04", "r12"], 2, "train.fa")
