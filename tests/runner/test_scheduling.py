"""By default a run fills the machine, except with what wants it to itself."""

import json
import os
from pathlib import Path

import pytest
from helpers import TOY_TASK, run_config, write

from bench import machine
from bench.models.base import Context
from bench.runner.execution import local, predicting
from bench.structure import Query

two_cores = pytest.mark.skipif(local.cores() < 2, reason="needs two cores")


def two_commands(script):
    table = f'kind = "command"\nbatch = true\ntimeout = 100\ncommand = {json.dumps(["sh", "-c", script])}\n'
    return f"{TOY_TASK}[models.a]\n{table}[models.b]\n{table}max_length = 999\n"


def test_a_users_own_code_runs_one_at_a_time(toy):
    script = "mkdir busy || echo met >> meetings; sleep 1; rmdir busy; sed '/>/!{p;s/././g}'"
    run_config(two_commands(script), "--no-audit")
    assert not Path("meetings").exists()


@two_cores
def test_unless_jobs_says_otherwise(toy):
    script = "touch here.$$; until test $(ls here.* | wc -l) -ge 2; do sleep 0.05; done; sed '/>/!{p;s/././g}'"
    run_config(two_commands(script), "--no-audit", "--jobs", 2)
    assert len(list(Path().glob("here.*"))) >= 2


def test_as_many_jobs_run_as_the_cores_and_the_memory_allow(monkeypatch):
    monkeypatch.setattr(local, "cores", lambda: 16)
    monkeypatch.setattr(local, "memory", lambda: 20_000 * 2**20)
    assert list(map(local.as_many_as_fit, (600, 4000, 50_000))) == [16, 4, 1]


@pytest.mark.parametrize(
    ("line", "file"), [("0::/job/step", "job/memory.max"), ("4:memory:/job/step", "memory/job/memory.limit_in_bytes")]
)
def test_the_memory_is_the_lowest_limit_of_a_cgroup_above_the_process(monkeypatch, line, file):
    monkeypatch.setattr(machine, "_OWN_CGROUPS", write("own", f"{line}\n"))
    monkeypatch.setattr(machine, "_CGROUPS", Path("cgroup"))
    write("cgroup/job/step/memory.max", "max\n"), write(f"cgroup/{file}", "1000\n")
    assert machine.memory() == 1000


class Where:
    def predict(self, queries, context):
        return [(query.id, os.getpid()) for query in queries]


@two_cores
def test_one_large_job_is_split_by_rna_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(predicting, "_SECONDS_BEFORE_SPLITTING", 0)
    monkeypatch.syspath_prepend(Path(__file__).parent)
    queries = [Query(str(number), "ACGU") for number in range(100)]
    for slots in (1, 2):
        ids, processes = zip(*predicting.OnSeveralCores(Where()).predict(queries, Context(slots=slots)), strict=True)
        assert list(ids) == [query.id for query in queries] and (os.getpid() in processes) == (slots == 1)
