"""Stored results: verifying them, reading every format version, and publishing them."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TOY_TASK, bench, result, run_config, write

from bench import UserError
from bench.report.publishing.contents import since_withheld
from bench.report.publishing.git import tree_of_folder
from bench.report.sections.reproduction import reproduction
from bench.results.privacy import conceal
from bench.results.records import expand
from bench.results.reference import with_reference
from bench.results.schema import FORMAT_VERSION, Result
from bench.results.store import load
from bench.scoring.measures import MEASURES, Measure, each
from bench.settings import without_folders
from bench.structure.dotbracket import from_compact

FIXTURE = ROOT / "tests/fixtures/format-1"


def test_a_new_measure_reaches_finished_jobs_without_running_them(toy, monkeypatch):
    run_config(TOY_TASK + "[models.rnafold]\n", "--no-audit")
    monkeypatch.setenv("BENCH_CACHE_DIR", "another-version")
    gc = Measure(("gc_bases",), each(lambda rna, prediction: (rna.sequence.count("G") + rna.sequence.count("C"),)))
    MEASURES.append(gc)
    try:
        assert bench("run-all", "--no-training", "--no-audit").out.startswith("0 of 1 jobs")
        bench("verify")
    finally:
        MEASURES.remove(gc)
    assert sum(result("rnafold")["rnas"]["counts"]["gc_bases"]) == sum(b in "GC" for r in toy[::4] for b in r.sequence)


def test_a_new_measure_of_probabilities_reaches_the_jobs_that_had_them_and_trains_nothing(toy, monkeypatch):
    np.savez("flat.npz", **{rna.id: np.full((len(rna.sequence),) * 2, 0.25) for rna in toy})
    models = '[models.rnafold-mea]\n[models.one-hot]\n[models.flat]\nkind = "predictions"\npath = "flat.npz"\n'
    run_config(TOY_TASK + models + "[probe]\nmax_epochs = 1\n", "--no-audit")
    monkeypatch.setenv("BENCH_CACHE_DIR", "another-version")
    highest = Measure(("highest",), each(lambda rna, one: (float(one.probabilities.max()),)), needs="probabilities")
    MEASURES.append(highest)
    try:
        assert "a new measure: highest" in bench("run-all", "--dry-run").out
        assert bench("run-all", "--no-training", "--no-audit").out.startswith("1 of 3 jobs")
        assert bench("run-all", "--no-audit").out.startswith("0 of 3 jobs")
        bench("verify")
    finally:
        MEASURES.remove(highest)
    assert set(result("flat")["rnas"]["values"]["highest"]) == {0.25}
    assert "values" not in result("rnafold-mea")["rnas"]


def edited(change, path="results/toy/one-hot-3.json"):
    shutil.copytree(FIXTURE, "results", dirs_exist_ok=True)
    unpack, pack = (gzip.decompress, gzip.compress) if str(path).endswith(".gz") else (bytes, bytes)
    stored = json.loads(unpack(Path(path).read_bytes()))
    change(stored)
    write(path, pack(json.dumps(stored).encode()))


def bump(column, by=1):
    column[-1] += by


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r["metrics"]["bp_f1_probe"].update(value=0.99), "metrics.bp_f1_probe.value is 0.99 but"),
        (lambda r: r["metrics"]["bp_mcc_probe"].update(ci_low=0.123), "bp_mcc_probe.ci_low"),
        (lambda r: r["metrics"].pop("bp_recall_probe"), "metrics.bp_recall_probe.value is None"),
        (lambda r: bump(r["families"]["f1"], 0.001), "families.f1"),
        (lambda r: r["coverage"].update(predicted=1), "coverage.predicted"),
        (lambda r: bump(r["rnas"]["counts"]["correct"], 99), "impossible"),
        (lambda r: bump(r["rnas"]["counts"]["correct"], -99), "impossible"),
        (lambda r: bump(r["rnas"]["counts"]["length"]), "length of"),
        (lambda r: r["distances"][0].update(ci_high=0.123), "distances[0].ci_high"),
        (lambda r: bump(r["seeds"]["values"], 0.01), "seeds.values[1]"),
        (lambda r: r["task"].update(size=99), "partial is False"),
        (lambda r: r["model"].update(name="other"), "belongs at toy/other.json"),
        (lambda r: r["rnas"]["id"].pop(), "differ in length"),
        (lambda r: r.pop("provenance"), "provenance: Field required"),
        (lambda r: r.update(format_version=FORMAT_VERSION + 1), "too new"),
        (lambda r: r.update(format_version=0), "too old"),
    ],
)
def test_verify_catches_an_edited_result(change, message):
    edited(change)
    printed = bench("verify", code=1).out
    assert message in printed and "1 of 2 results hold" in printed


def test_verify_catches_edited_references():
    (path,) = FIXTURE.glob("toy/structures/reference-*")
    edited(lambda stored: stored["sequence"].reverse(), "results" / path.relative_to(FIXTURE))
    assert "not those of its subset_hash" in bench("verify", code=1).out


def test_absolute_paths_are_cut_to_their_last_part():
    given = [
        "/home/a b/x.py",
        "--model=/opt/m.pt",
        "C:\\Users\\me\\m.pt",
        "~/a/m.pt",
        "org/name",
        "{model}/m",
        "https://a.org/b",
    ]
    assert without_folders(given) == ["x.py", "--model=m.pt", "m.pt", "m.pt", *given[4:]]


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout.strip()


def test_publish_commits_to_gh_pages_and_pushes_only_when_told(monkeypatch, tmp_path):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    assert "not inside a git repository" in bench("publish", code=2).err
    git("init", "--bare", "--initial-branch=main", "remote.git")
    git("clone", "remote.git", "work")
    monkeypatch.chdir("work")
    run_config("[tasks.starter]\n[models.rnafold]\n")
    git("add", ".")
    git("commit", "-m", "Add results")
    git("push", "origin", "HEAD")
    write("staged", "x"), git("add", "staged"), write("bench.toml", "# changed")
    before = git("status", "--porcelain", "--ignored", "--branch")

    bench("publish")
    assert {".nojekyll", "index.html", "tasks/starter/rnas.html"} <= set(
        git("ls-tree", "-r", "--name-only", "gh-pages").split()
    )
    assert git("status", "--porcelain", "--ignored", "--branch") == before and not git(
        "ls-remote", "origin", "gh-pages"
    )
    assert "already holds" in bench("publish", "--push").out
    assert git("ls-remote", "origin", "gh-pages").split()[0] == git("rev-parse", "gh-pages")

    git("clone", "--branch", "gh-pages", "../remote.git", "../other")  # someone else sets a domain
    monkeypatch.chdir("../other")
    assert "is checked out" in bench("publish", "--results", "../work/results", code=2).err
    write("CNAME", "example.org\n"), git("add", "CNAME"), git("commit", "-m", "Set the domain"), git("push")
    monkeypatch.chdir("../work")
    run_config("[tasks.starter]\n[models.rnafold-mea]\n")
    bench("publish", "--push")
    remote = "--git-dir", str(tmp_path / "remote.git")
    assert (
        git(*remote, "rev-list", "--count", "gh-pages") == "3"
        and git(*remote, "show", "gh-pages:CNAME") == "example.org"
    )
    assert "rnafold-mea" in git(*remote, "show", "gh-pages:models.html")


def test_structures_read_together_give_the_pairs_that_each_gives_alone():
    structures = ["((..))(.)", "...", None, "([.)]", "(.(.)(.))", "1-9 1-10", "", "()", "((..))(.)"]
    for together, structure in zip(expand(structures), structures, strict=True):
        assert together is None if structure is None else together.tolist() == from_compact(structure).tolist()
    for damaged in (["((.", ".))"], ["()", ")("]):
        with pytest.raises(UserError, match="unbalanced"):
            expand(damaged)


def test_a_result_that_has_passed_is_refused_once_it_is_edited():
    edited(lambda stored: None)
    bench("table")
    edited(lambda stored: stored["metrics"]["bp_f1_probe"].update(ci_high=0.99))
    for _ in range(2):
        assert "ci_high is 0.99" in bench("table", code=2).err


def test_the_select_of_a_tasks_inputs_is_hashed_too():
    stored = load(ROOT / "results/pdb/rnafold.json", Result)
    inputs = {"reactivity": {"path": "shape.csv", "select": {"sample": "patient-17"}}}
    stored.task.settings = {"data": {"train": "a.csv", "test": "b.csv"}, "inputs": inputs}
    stored.non_standard = {"task.inputs": inputs}
    conceal(stored)
    once = stored.model_dump_json()
    assert "patient-17" not in once and once.count("scrypt:") == once.count("shape.csv") == 2
    assert stored.task.settings["data"] == {"train": "a.csv", "test": "b.csv"}
    conceal(stored)
    assert stored.model_dump_json() == once


def test_on_reactivities_a_changed_model_does_not_pass_for_the_reference_one():
    def names(stored):
        mine = load(ROOT / f"results/eternabench/{stored}.json", Result)
        mine.model.name, mine.model.kind = "rnafold", "rnafold"
        return {one.model.name for one in with_reference([mine], ["eternabench"])}

    assert "rnafold@reference" not in names("rnafold")
    assert "rnafold@reference" in names("contrafold")


def test_the_options_of_a_model_that_has_left_the_site_are_found_in_its_history():
    stored = load(ROOT / "results/pdb/rnafold.json", Result)
    stored.model.built_in, stored.model.settings = False, {"kind": "mine", "options": {"token": "secret"}}
    git("init")
    for site, name, text in (("before", "mine", reproduction(stored)[0]), ("after", "other", "Nothing")):
        Path(site, "models").mkdir(parents=True)
        Path(site, "models", f"{name}.html").write_text(text)
    before, after = (tree_of_folder(Path(site).absolute()) for site in ("before", "after"))
    assert since_withheld(before, after) == "config values in models/mine.html"
