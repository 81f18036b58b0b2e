"""Real signals, a real full disk and real crashes lose no finished job and leave no half-written file."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import (
    TOY_TASK,
    bench,
    files_in,
    heed_signals,
    is_running,
    result,
    run_config,
    start,
    wait_for,
    write,
    write_table,
)

FAULTY = """
import ctypes, os, signal, subprocess
def stuck(sequence):
    if os.path.exists("hold"):
        child = subprocess.Popen(["sleep", "600"])
        with open("worker.tmp", "w") as file:
            file.write(f"{os.getpid()} {child.pid}")
        os.replace("worker.tmp", "worker")
        while True:  # as in a long fold, C code keeps the interpreter's lock and no signal handler gets to run
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
            ctypes.PyDLL(None).sleep(600)
    return []
def dies(sequence):
    os.kill(os.getpid(), signal.SIGKILL)
def raises(sequence):
    return 1 / 0
"""


def config(*names):
    write("faulty.py", FAULTY)
    tables = {name: f'kind = "python"\nobject = "faulty:{name}"\n' for name in ("stuck", "dies", "raises")}
    return TOY_TASK + "".join(f"[models.{name}]\n{tables.get(name, '')}" for name in names)


def assert_every_file_is_whole(folder="results"):
    for name, data in files_in(folder).items():
        if name not in (".gitignore", ".lock") and not name.endswith(".tmp"):
            assert json.loads(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)["format_version"]


def living_processes(session):
    listed = subprocess.run(["ps", "-o", "stat=", "-s", str(session)], capture_output=True, text=True).stdout
    return [state for state in listed.split() if not state.startswith("Z")]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name)
def test_an_interrupted_run_leaves_no_process_and_goes_on_where_it_stopped(toy, how):
    write("bench.toml", config("rnafold", "stuck"))
    write("hold", "")
    process = start("run-all", "--jobs", "1", preexec_fn=heed_signals)
    wait_for(lambda: Path("worker").exists() and Path("results/toy/rnafold.json").exists())
    assert all(map(is_running, Path("worker").read_text().split()))
    if how == signal.SIGINT:
        os.killpg(process.pid, how)  # as a terminal does
    else:
        process.send_signal(how)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == (130 if how == signal.SIGINT else -how) and "Traceback" not in output
    wait_for(lambda: not living_processes(process.pid))
    assert_every_file_is_whole()
    Path("hold").unlink()
    assert "1 of 2 jobs to run" in bench("run-all", "--no-audit").out
    bench("verify")


def test_a_sweeps_workers_end_with_it(toy):
    write_table("toy.csv", [replace(rna, sequence=rna.sequence + "GCAU" * 500) for rna in toy[:8]])
    write("bench.toml", TOY_TASK)
    process = start("nudge-sweep", "toy", "--jobs", "2")
    wait_for(lambda: len(living_processes(process.pid)) >= 4)  # with the resource tracker, a worker and its lifeline
    process.kill()
    assert "Traceback" not in process.communicate(timeout=60)[0]
    wait_for(lambda: not living_processes(process.pid))


def test_kill_9_in_the_middle_of_a_write():
    writer = "from bench.atomic import *\nwhile True: write_atomically(Path('out/file'), b'x' * 30_000_000)"
    for _ in range(5):
        process = subprocess.Popen(["python", "-c", writer])
        wait_for(Path("out/file").exists)
        process.kill()
        process.wait()
        assert Path("out/file").stat().st_size == 30_000_000
        assert {path.name for path in Path("out").iterdir() if not path.match(".*.tmp")} == {"file"}
        shutil.rmtree("out")


def test_a_dying_worker_and_a_failing_model_do_not_stop_the_others(toy):
    missing = '[models.absent]\nkind = "predictions"\npath = "absent.dbn"\n'
    done = run_config(config("dies", "raises", "rnafold") + missing, "--jobs", "2", code=1)
    table = " ".join(done.err[done.err.rindex("failed ") :].split())
    assert "toy / dies the worker process was killed by SIGKILL" in table
    assert "toy / raises ZeroDivisionError" in table and "absent.dbn: no such file" in table
    assert [path.name for path in Path("results/toy").glob("*.json")] == ["rnafold.json"]


def test_a_full_disk(toy):
    if subprocess.run(
        "mkdir disk && unshare -rm mount -t tmpfs tmpfs disk", shell=True, capture_output=True
    ).returncode:
        pytest.skip("this system does not let us mount a small disk")
    run_config(config("rnafold"))
    write("bench.toml", config("rnafold", "rnafold-mea"))
    script = """mount -t tmpfs -o size=256k tmpfs disk && cp -r results disk/ && cat /dev/zero > disk/filler
        bench run-all --force --results disk/results; status=$?; cp -r disk/results after; exit $status"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "rnafold-mea" in done.stderr and "json.gz: No space left on device" in done.stderr
    assert files_in("after") == files_in("results")


def test_a_write_that_fails_half_way_keeps_the_job_and_the_old_result(toy):
    run_config(config("rnafold"))
    before = result("rnafold")
    write("bench.toml", config("rnafold") + 'method = "mea"\n')
    process = start("run-all", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
    assert "rnafold.json: File too large" in process.communicate()[0] and process.returncode == 1
    assert result("rnafold") == before
    assert_every_file_is_whole()
    assert "0 of 1 jobs to run" in bench("run-all").out and result("rnafold") != before


def test_two_runs_on_one_results_folder(toy):
    write("bench.toml", TOY_TASK + 'split = "family"\n[models.rnafold]\n[models.rnafold-mea]\n')
    folds = ["--fold", "bulged", "--fold", "hairpin"], ["--fold", "hairpin", "--fold", "knotted", "--fold", "twins"]
    for process in [start("run-all", *chosen) for chosen in folds]:
        assert "Traceback" not in process.communicate()[0] and process.returncode == 0
    assert not result("rnafold")["partial"] and not result("rnafold-mea")["partial"]
    assert_every_file_is_whole()
    assert "2 of 2 results hold" in bench("verify").out


def results_in_use():
    """A damaged file is set aside, since it may not be ours."""
    return {name: content for name, content in files_in("results").items() if not name.startswith(".removed")}


@pytest.mark.parametrize("damaged", ["audit/*", "folds/rnafold/*"])
def test_force_repairs_a_damaged_file_and_the_message_says_so(toy, damaged):
    run_config(TOY_TASK + 'split = "kfold"\nfolds = 2\n[models.rnafold]\n')
    before = files_in("results")
    paths = list(Path("results/toy").glob(damaged))
    for path in paths:
        path.write_bytes(path.read_bytes()[:40])
    complaint = bench("run-all", code=1).err
    assert any(path.name in complaint for path in paths) and "--force" in complaint
    bench("run-all", "--force")
    assert results_in_use() == before


def test_any_run_repairs_the_files_that_are_made_from_finished_jobs(toy):
    run_config(config("rnafold"))
    before = files_in("results")
    for pattern in ("structures/reference-*", "structures/predicted/*", "rnafold.json"):
        (path,) = Path("results/toy").glob(pattern)
        path.write_bytes(path.read_bytes()[:40])
        assert "0 of 1 jobs" in bench("run-all").out
        assert results_in_use() == before
