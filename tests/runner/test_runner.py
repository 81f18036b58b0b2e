import os
import pickle
import pty
import re
import shutil
import socket
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, TOY_TASK, bench, files_in, result, run_config, scores, start, wait_for, write, write_table

from bench.cache import ArrayCache
from bench.data.sources import Sources
from bench.hashing import digest
from bench.models.base import Context
from bench.models.caching import CachedPredictor
from bench.models.registry import KINDS
from bench.results.store import Store
from bench.runner import storing
from bench.runner.config.loader import load_config
from bench.runner.execution import local
from bench.runner.plan import Request, make_plan
from bench.runner.progress import Throttle
from bench.structure import Query
from bench.structure.pairs import NO_PAIRS

FLOOR = TOY_TASK + "[models.one-hot-3]\n" + QUICK
FOLDS = TOY_TASK + 'split = "family"\n[models.rnafold-mea]\n[models.one-hot-3]\n' + QUICK


def test_a_result_has_the_contracts_shape_and_nothing_of_this_machine(toy, tmp_path):
    run_config(FLOOR.replace("toy.csv", str(tmp_path / "toy.csv")))
    stored, text = result("one-hot-3"), Path("results/toy/one-hot-3.json").read_text()
    assert (stored["format_version"], stored["task"]["name"], stored["model"]["protocol"]) == (4, "toy", "probe")
    names = [
        "f1",
        "precision",
        "recall",
        "mcc",
        "f1_slip",
        "precision_slip",
        "recall_slip",
        "f1_family_mean",
        "f1_slip_family_mean",
    ]
    for name in names:
        metric = stored["metrics"][f"bp_{name}_probe"]
        assert metric["ci_low"] <= metric["value"] <= metric["ci_high"]
    assert stored["coverage"]["total"] == stored["coverage"]["predicted"] == 12
    assert stored["training"][0]["epochs"] == 2 and stored["non_standard"] == {"probe.max_epochs": 2}
    assert "torch" in stored["provenance"]["environments"][0]["packages"]
    assert tmp_path.name not in text and "NaN" not in text and toy[0].sequence not in text


@pytest.mark.xdist_group("cluster")
def test_scores_are_identical_across_runs_job_counts_and_a_dask_cluster(toy, cluster):
    run_config(FOLDS, "--jobs", 1)
    bench("run-all", "--results", "two", "--force")
    bench("run-all", "--results", "dask", "--scheduler", cluster.address)
    assert all(list((folder / "cache").iterdir()) for folder in cluster.folders)
    for model in ("rnafold-mea", "one-hot-3"):
        assert scores(result(model)) == scores(result(model, results="two")) == scores(result(model, results="dask"))


def test_an_unreachable_scheduler(toy, monkeypatch):
    monkeypatch.setattr("bench.runner.execution.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = run_config(FLOOR, "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}", code=2)
    assert "cannot reach a Dask scheduler" in done.err


def test_test_structures_cannot_reach_a_model(toy):
    def jobs():
        config, store = load_config(), Store(Path("results"))
        plan = make_plan(Request(config, config.load_tasks(Sources()), Sources(), store))
        return [replace(step.job(store), inputs={}) for step in plan.steps]

    write("bench.toml", FLOOR + "[models.shadow-cnn]\n[models.rnafold]\n")
    before = jobs()
    write_table("toy.csv", [rna if index % 4 else replace(rna, pairs=NO_PAIRS) for index, rna in enumerate(toy)])
    assert len(before) == 3 and pickle.dumps(jobs()) == pickle.dumps(before)
    assert {type(query) for job in before for query in job.test} == {Query}


def test_a_rerun_does_only_what_changed_and_says_why(toy):
    config = FLOOR + "[models.rnafold]\n"
    assert "no finished job" in run_config(config, "--dry-run").out and not Path("results").exists()
    run_config(config)
    before = files_in("results")
    assert "0 of 2 jobs" in run_config(config).out and files_in("results") == before

    def reasons(text):
        return re.findall(r"toy / (\S+) +run +(.*?) *$", run_config(text, "--dry-run").out, re.MULTILINE)

    assert reasons(config + 'description = "New words"\n') == []
    assert reasons(config.replace("= 2", "= 3")) == [("one-hot-3", "changed: probe settings")]
    assert reasons(config + 'method = "mea"\n') == [("rnafold", "changed: model")]
    write_table("toy.csv", [toy[0], replace(toy[1], pairs=NO_PAIRS), *toy[2:]])
    assert reasons(config) == [("one-hot-3", "changed: training RNAs")]


def test_a_fresh_clone_gets_its_structures_back_without_training(toy, monkeypatch):
    write("results/.gitignore", "a-rule-of-my-own")
    run_config(FLOOR)
    before = files_in("results")
    subprocess.run("git init -q && git add results && git clean -qfdX", shell=True, check=True)
    assert not Path("results/toy/structures").exists()
    monkeypatch.setenv("BENCH_CACHE_DIR", "empty")
    done = run_config(FLOOR + "[models.one-hot]\n", "--no-training")
    assert files_in("results") == before and "Skipped toy / one-hot: 1 of its 1 jobs would train" in done.out


def test_missing_folds_make_a_result_partial_and_never_replace_a_whole_one(toy):
    config = TOY_TASK + 'split = "family"\n[models.rnafold]\n'
    assert "partial: 1 of 4 folds" in run_config(config, "--fold", "twins").out
    assert result("rnafold")["missing_folds"] == ["bulged", "hairpin", "knotted"]
    assert "3 of 4 jobs" in run_config(config).out
    whole = result("rnafold")
    assert not whole["partial"] and whole["rnas"]["id"] == sorted(rna.id for rna in toy)
    assert whole["metrics"]["bp_f1_family_mean"]["value"] == pytest.approx(np.mean(whole["families"]["f1"]), abs=1e-6)
    run_config(config + 'method = "mea"\n', "--fold", "twins")
    assert result("rnafold") == whole


def test_clans_without_families_and_a_fold_of_rnas_with_neither(toy):
    write_table("toy.csv", [replace(rna, family=None) for rna in toy[:26]])
    run_config(TOY_TASK + 'split = "clan"\n[models.rnafold]\n', "--fold", "unlabelled-1")
    bench("build-site")
    bench("run-all")
    assert result("rnafold")["metrics"]["bp_f1_family_mean"]["n"] == 3


def test_seed_zero_stays_the_headline(toy):
    run_config(config := TOY_TASK + "[models.one-hot-3]\n")
    single = result("one-hot-3")
    assert "2 of 3 jobs" in run_config(config, "--seeds", "3").out
    run_config(config)
    seeds = result("one-hot-3")["seeds"]
    assert result("one-hot-3")["metrics"] == single["metrics"]
    assert seeds["values"][0] == single["metrics"]["bp_f1_probe"]["value"] and len(set(seeds["values"])) > 1
    assert seeds["sd"] == pytest.approx(np.std(seeds["values"], ddof=1))
    bench("verify")


COUNTING = """
import numpy as np
class Embedder:
    def embed(self, sequence):
        print(sequence, file=open("embedded", "a"))
        return np.eye(4)[["ACGU".index(base) for base in sequence]]
def folder(sequence):
    print(sequence, file=open("folded", "a"))
    return []
"""


def test_embeddings_and_folds_are_computed_once_for_all_tasks(toy):
    write("counting.py", COUNTING)
    models = "".join(
        f'[models.{name}]\nkind = "python"\nobject = "counting:{name}"\n' for name in ("Embedder", "folder")
    )
    run_config(TOY_TASK + '[tasks.folds]\ndata = "toy.csv"\nsplit = "kfold"\nfolds = 2\n' + models + QUICK)
    for log in ("embedded", "folded"):
        assert sorted(Path(log).read_text().split()) == sorted({rna.sequence for rna in toy})
    shutil.rmtree(os.environ["BENCH_CACHE_DIR"])
    write(os.environ["BENCH_CACHE_DIR"], "a file, so that nothing can be cached")
    bench("run-all", "--results", "uncached", "--task", "toy")
    assert scores(result("Embedder", results="uncached")) == scores(result("Embedder"))


def test_an_rna_over_the_length_limit_is_not_predicted(toy):
    run_config(TOY_TASK + "[models.rnafold]\nmax_length = 25\n")
    too_long = sum(len(rna.sequence) > 25 for rna in toy[::4])
    assert result("rnafold")["coverage"]["reasons"] == {"longer than 25 nt": too_long}
    assert result("rnafold")["non_standard"] == {"model.max_length": 25}


def test_an_rna_that_would_take_too_long_is_not_predicted_and_changes_no_other_job(toy):
    run_config(config := TOY_TASK + "[models.rnafold]\n", "--no-audit")
    assert "0 of 1 jobs" in run_config(config + "too_slow_above = 100\n", "--dry-run").out
    run_config(config + "too_slow_above = 25\n", "--no-audit")
    too_long = sum(len(rna.sequence) > 25 for rna in toy[::4])
    assert result("rnafold")["coverage"]["reasons"] == {"too slow above 25 nt": too_long}
    assert result("rnafold")["non_standard"] == {"model.too_slow_above": 25}
    shutil.rmtree("results")
    run_config(config + "too_slow_above = 25\n", "--no-audit")
    assert "changed: too_slow_above" in run_config(config, "--dry-run").out


def test_jobs_never_oversubscribe_the_cores(monkeypatch):
    monkeypatch.setattr(local, "cores", lambda: 8)
    assert [local.share_cores(*case) for case in ((1, 9), (3, 9), (99, 99), (4, 1), (2, 2, 1))] == [
        (1, 8),
        (3, 2),
        (8, 1),
        (1, 8),
        (2, 1),
    ]


def test_progress_is_bars_on_a_terminal_and_lines_elsewhere(toy):
    log = run_config(FLOOR).err
    assert (
        re.search(r"toy / one-hot-3: epoch 2, validation loss 0\.\d+, at most 0:00:00 left\n", log)
        and "\x1b" not in log
    )
    ours, theirs = pty.openpty()
    process = start(
        "run-all", "--force", stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0 and "━" in shown.decode()


def test_a_rerun_puts_together_only_the_results_that_would_differ(toy, monkeypatch):
    config = TOY_TASK + "[models.rnafold-mea]\n[models.rnafold]\n"
    run_config(config, "--no-audit")
    assert not Path("results/toy/audit").exists()
    assembled, result_of = [], storing.result_of

    def counted(entry, *others):
        assembled.append(entry.name)
        return result_of(entry, *others)

    monkeypatch.setattr(storing, "result_of", counted)
    assert f"{result('rnafold')['metrics']['bp_f1']['value']:.3f}" in run_config(config).out
    assert assembled == [] and Path("results/toy/audit").exists()
    run_config(config + 'title = "Renamed"\n')
    assert assembled == ["rnafold"] and result("rnafold")["model"]["title"] == "Renamed"
    write_table("toy.csv", [replace(rna, family=rna.family.upper()) for rna in toy])  # in no job's key
    assert "0 of 2 jobs" in run_config(config).out and "TWINS" in result("rnafold-mea")["families"]["name"]


KIND = """
import time
from pathlib import Path
from bench.models.base import Model
from bench.structure import Prediction
from bench.structure.pairs import NO_PAIRS

class Installs(Model):
    unkeyed = frozenset({"device"})
    device: str = "cpu"
    waits: bool = False

    def forecast(self, queries):
        return [f"will install a package, for {len(queries)} RNAs on {self.device}."]

    def set_up(self, context):
        context.packages.update(package=Path("version").read_text(), device=self.device)

    def predict(self, queries, context):
        deadline = time.monotonic() + 100
        while self.waits and (context.threads, context.slots) != (2, 2):
            assert time.monotonic() < deadline, "the other job's core never came"
            time.sleep(0.05)
            context.progress("waiting", 0, 1)
        print(context.packages["package"], file=open("predicted", "a"))
        return [Prediction(NO_PAIRS) for query in queries]
"""
INSTALLS = '[models.mine]\nkind = "installs"\n'


@pytest.fixture
def plug_in(monkeypatch, tmp_path):
    write("installing_kind.py", KIND)
    write("version", "1.0")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(KINDS, "installs", "installing_kind:Installs")


def test_what_a_model_will_install_is_said_once_and_only_for_due_jobs(toy, plug_in):
    config = TOY_TASK + 'split = "family"\n' + INSTALLS
    assert run_config(config, "--dry-run").out.count("mine: will install a package, for 48 RNAs on cpu.") == 1
    assert "4 of its 4 jobs would install" in run_config(config, "--no-training").out
    assert not Path("predicted").exists()
    run_config(config, "--fold", "twins", "--no-audit")
    log = run_config(config, "--device", "cuda:1", "--no-audit").err
    assert log.startswith("mine: will install a package, for 36 RNAs on cuda:1.") and log.count("will install") == 1
    recorded = [one["packages"] for one in result("mine")["provenance"]["environments"]]
    assert {(one["package"], one["device"]) for one in recorded} == {("1.0", "cpu"), ("1.0", "cuda:1")}
    assert "will install" not in run_config(config, "--dry-run").out


def test_a_rebuilt_environment_is_not_answered_from_the_old_ones_cache(toy, plug_in):
    run_config(TOY_TASK + INSTALLS, "--no-audit")
    for version in ("1.0", "2.0"):
        write("version", version)
        shutil.rmtree("results")
        bench("run-all", "--no-audit")
        assert result("mine")["provenance"]["environments"][0]["packages"]["package"] == version
    assert Path("predicted").read_text().split() == ["1.0", "2.0"]


@pytest.mark.skipif(local.cores() < 2, reason="needs two cores")
def test_the_last_job_gets_the_cores_that_the_others_leave(toy, plug_in):
    run_config(TOY_TASK + "[models.rnafold]\n" + INSTALLS + "waits = true\n", "--jobs", 2, "--threads", 2, "--no-audit")
    assert result("mine")["coverage"]["predicted"] == 12


def test_an_entry_with_a_stray_array_is_still_used():
    cache = ArrayCache("outputs")
    cache.folder.mkdir()
    pairs = np.array([[0, 8]])
    np.savez(cache.folder / digest("GAAAAAAAC"), pairs=pairs, stray=np.array(False))
    (answer,) = CachedPredictor(None, cache).predict([Query("x", "GAAAAAAAC")], Context())
    assert answer.pairs.tolist() == [[0, 8]]
    cache.save("new", {"pairs": pairs})
    assert list(cache.load("new")) == ["pairs"]


def test_a_burst_of_progress_is_reported_by_its_end():
    events = []
    throttle = Throttle(lambda *event: events.append(event))
    with throttle._lock:  # however slow this machine is, the timer cannot fire within the burst
        throttle(0, "starting", 0, 1)
        for done in range(1, 101):
            throttle(0, "predicting", done, 500)
    wait_for(lambda: len(events) == 2)
    assert events == [(0, "starting", 0, 1), (0, "predicting", 100, 500)]
