"""The workflow's own shell steps, with a small local checkpoint in place of the hub's."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, files_in, save_checkpoint, write

pytestmark = pytest.mark.xdist_group("transformers")
JOBS = yaml.safe_load((ROOT / ".github" / "workflows" / "language-models.yml").read_text())["jobs"]


def run(script, folder, **variables):
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)


def score(clone):
    """The job's steps after the install. Returns what they printed."""
    variables = {"TASK": "starter-short", "MODEL": "rnafm", "LAYERS": "all"}
    steps = [step["run"] for step in JOBS["score"]["steps"] if "run" in step and step["name"] != "Install bench"]
    done = run("\n".join(steps), clone, BENCH_CACHE_DIR=str(Path(clone, "progress/cache").absolute()), **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_each_model_and_twin_gets_a_job_and_a_typo_gets_none():
    script, output = JOBS["list"]["steps"][-1]["run"], Path("output").absolute()
    assert run(script, ROOT, MODELS="", GITHUB_OUTPUT=str(output)).returncode == 0
    models = json.loads(output.read_text().removeprefix("models="))
    assert len(models) == 36 and {"rinalmo-giga", "rinalmo-giga-untrained", "rnafm-dependency"} < set(models)
    assert "not a built-in encoder: rnafn" in run(script, ROOT, MODELS="rnafm rnafn", GITHUB_OUTPUT=str(output)).stderr


def test_it_hands_back_verified_files_and_a_second_run_resumes_from_its_cache():
    save_checkpoint("first/multimolecule/rnafm", num_hidden_layers=1)  # a folder comes before the hub id of its name
    write("first/results/README", "")
    assert run("git init --quiet && git add results", "first").returncode == 0
    shutil.copytree("first", "second")
    assert "2 of 2 jobs to run" in score("first")
    handed_back = files_in("first/progress/results")
    assert {"starter-short/rnafm-layer0.json", "starter-short/rnafm-layer1.json"} < set(handed_back)
    assert not any("structures/" in name for name in handed_back)
    shutil.copytree("first/progress", "second/progress")
    assert "0 of 2 jobs to run" in score("second")
    assert files_in("second/progress/results") == handed_back


def test_a_map_is_not_asked_for_every_layer():
    (step,) = (step["run"] for step in JOBS["score"]["steps"] if step.get("name") == "Score the model")
    write("bin/bench", '#!/bin/sh\necho "$@"\n').chmod(0o755)
    variables = {"PATH": f"{Path('bin').absolute()}:{os.environ['PATH']}", "TASK": "atlas", "LAYERS": "all"}
    assert "--suite language-models" in run(step, ".", MODEL="rnafm-dependency", **variables).stdout
    assert "--config layers.toml" in run(step, ".", MODEL="rnafm", **variables).stdout
