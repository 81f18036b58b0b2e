"""A user's own model runs again every time, unless they say what its answers depend on."""

import json
import os
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from helpers import TOY_TASK, bench, files_in, result, run_config, write

from bench import hashing

# Each model pairs the first base with the last if it finds "on", and predicts nothing otherwise.
PYTHON = '[models.m]\nkind = "python"\nobject = "own_model:predict"\n'
ANSWER = "import glob, os\ndef predict(sequence):\n    return [(0, len(sequence) - 1)] if {} == 'on' else []\n"
SED = 'if [ "$({})" = on ]; then sed "/>/!{{p;s/././g;s/./(/;s/.$/)/}}"; else sed "/>/!{{p;s/././g}}"; fi\n'
TWO_FOLDS = TOY_TASK + 'split = "kfold"\nfolds = 2\n'


@pytest.fixture(autouse=True)
def _project(toy, monkeypatch):
    Path("project").mkdir()
    shutil.copy("toy.csv", "project")
    monkeypatch.chdir("project")
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_model", None)


def command(source, *arguments, name="m"):
    words = ["sh", "-c", SED.format(source), *arguments]
    return f'[models.{name}]\nkind = "command"\nbatch = true\ncommand = {json.dumps(words)}\n'


def trained_command(training):
    train = json.dumps(["sh", "-c", f"echo trained >> trainings; {training}", "{model}"])
    return command("cat $0/weights", "{model}") + f"train = {train}\n"


def paired_rnas(name="m"):
    return sum(result(name)["rnas"]["counts"].get("predicted", []))


def run(config, due, *options, code=0):
    out = run_config(config, "--no-audit", *options, code=code).out
    assert out.startswith(f"{due} of "), out
    return out


@pytest.mark.parametrize(
    "table", [PYTHON, command("cat $(ls run/* | tail -1); printf %s $SUFFIX")], ids=["python", "command"]
)
def test_without_a_declaration_it_runs_again_and_says_how_to_keep_results(table, monkeypatch):
    write("own_model.py", ANSWER.format("open(max(glob.glob('run/*'))).read() + os.environ['SUFFIX']"))
    monkeypatch.setenv("SUFFIX", "")
    write("run/1", "on")
    notice = run(TOY_TASK + table, 1).splitlines()[1]
    assert paired_rnas() == 12 and all(word in notice for word in ("m:", "revision", "depends_on", "--resume"))
    write("run/2", "o")
    run(TOY_TASK + table, 1)
    assert paired_rnas() == 0
    monkeypatch.setenv("SUFFIX", "n")
    assert "runs again" not in run(TOY_TASK + table, 0, "--resume") and paired_rnas() == 0
    run(TOY_TASK + table, 1)
    assert paired_rnas() == 12 and len(list(Path("results/toy/folds/m").iterdir())) == 1


@pytest.mark.parametrize("declared", ["run/1", "run", "run/*", "**/[12]"])
def test_depends_on_keeps_it_until_those_files_change(declared):
    config = TOY_TASK + command("cat run/1") + f'depends_on = ["{declared}"]\n'
    write("run/1", "on")
    assert "runs again" not in run(config, 1)
    write("notes.txt", "unrelated")
    write("run/1", "on")  # saved again, as it was
    run(config, 0)
    write("run/1", "off")
    run(config, 1)
    assert paired_rnas() == 0
    write("run/2", "a new file")
    run(config, int(declared != "run/1"), "--dry-run")


def test_depending_on_nothing_that_exists_is_a_failure():
    assert "'wieghts'" in run_config(TOY_TASK + command("echo on") + 'depends_on = ["wieghts"]\n', code=1).err


def test_a_revision_keeps_it_until_that_or_its_source_changes():
    write("own_model.py", ANSWER.format("'on'"))
    config = TOY_TASK + PYTHON + 'revision = "1"\n'
    run(config, 1)
    run(config, 0, "--dry-run")
    run(config.replace('"1"', '"2"'), 1, "--dry-run")
    write("own_model.py", ANSWER.format("'off'"))
    assert "changed: revision" in run(config, 1, "--dry-run")


def test_an_unfinished_run_mixes_with_no_earlier_one_and_resume_ends_it():
    config = TWO_FOLDS + trained_command("{ rm allowed || test ! -e strict; } && cp start $0/weights")
    write("start", "on")
    run(config, 2)
    before = result("m")
    write("start", "off"), write("strict", ""), write("allowed", "")  # so only the first fold can train
    run(config, 2, code=1)
    assert result("m") == before and paired_rnas() == 48
    Path("strict").unlink(), Path("trainings").unlink()
    run(config, 1, "--resume")
    assert paired_rnas() == 0 and Path("trainings").read_text() == "trained\n"


def test_resume_runs_it_again_after_an_interruption_before_its_first_job(monkeypatch):
    config = TOY_TASK + command("cat weights")
    write("weights", "on")
    run(config, 1)
    write("weights", "off")
    with monkeypatch.context() as patched:
        patched.setattr("bench.runner.run._leakage", Mock(side_effect=KeyboardInterrupt))
        assert "--resume" in run_config(config, code=130).err
    run(config, 1, "--resume")
    assert paired_rnas() == 0


def test_no_training_and_fold_leave_its_other_jobs_alone():
    config = TWO_FOLDS + trained_command("cp start $0/weights")
    write("start", "on")
    run(config, 2)
    before = files_in("results")
    write("start", "off")
    assert "would train" in run(config, 0, "--no-training") and files_in("results") == before
    run(config, 1, "--fold", result("m")["task"]["folds"][0])
    assert paired_rnas() == 24 and not result("m")["partial"]


def test_further_seeds_of_an_earlier_run_no_longer_count():
    config = TOY_TASK + trained_command("cp start$(wc -l < trainings) $0/weights")
    write("start1", "on"), write("start2", "off"), write("start3", "off")
    run(config, 2, "--seeds", 2)
    assert len(result("m")["seeds"]["values"]) == 2
    run(config, 1)
    assert result("m")["seeds"] is None and paired_rnas() == 0


def test_editing_how_it_predicts_trains_nothing():
    config = TOY_TASK + trained_command("cp start $0/weights") + 'depends_on = ["start"]\n'
    write("start", "on")
    run(config, 1)
    run(config + "timeout = 100\n", 1)
    assert Path("trainings").read_text() == "trained\n"


def test_two_projects_share_no_answer_but_a_copy_keeps_its_jobs(monkeypatch):
    config = TOY_TASK + command("cat weights") + 'revision = "1"\n'
    write("weights", "on")
    shutil.copytree(".", "../second")
    run(config, 1)
    shutil.copytree(".", "../clone")
    monkeypatch.chdir("../second")
    write("weights", "off")
    run(config, 1)
    assert paired_rnas() == 0
    monkeypatch.chdir("../clone")
    run(config, 0)


def test_a_table_with_only_privacy_keys_is_nothing_to_run():
    run(TOY_TASK + "[models.rnafold]\n[models.evaluated]\npublish_structures = false\n", 1, "--dry-run")


def test_a_large_file_is_hashed_again_only_when_its_size_or_time_changes(monkeypatch):
    weights, hashed, real = write("weights", b"1" * 2**21), [], hashing.digest_stream
    monkeypatch.setattr(hashing, "digest_stream", lambda opened: hashed.append(1) or real(opened))
    os.utime(weights, (1, 1))
    first = hashing.digest_path(weights)
    assert hashing.digest_path(weights) == first and len(hashed) == 1
    write(weights, b"2" * 2**21)
    os.utime(weights, (2, 2))
    assert hashing.digest_path(weights) != first


def test_each_checkpoint_is_a_result_and_only_new_ones_run():
    config = TOY_TASK + command("cat $0", "{checkpoint}") + 'checkpoints = "run/v2-step-*.h5"\ntitle = "Mine"\n'
    write("run/v2-step-20.h5", "on"), write("run/v2-step-100.h5", "off")
    run(config, 2)
    assert (paired_rnas("m-step20"), paired_rnas("m-step100")) == (12, 0)
    model = result("m-step100")["model"]
    assert (model["title"], model["series"]["name"], model["series"]["step"]) == ("Mine, step 100", "m", 100)
    assert result("m-step100")["validation_f1"] == {"test": 0} and "test" in result("m-step20")["validation_f1"]
    write("run/v2-step-300.h5", "on")
    run(config, 1)
    write("run/v2-step-0300.h5", "on")
    assert "are both step 300" in bench("run-all", code=2).err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (command("echo on") + 'checkpoints = "run/*"\n', "needs {checkpoint}"),
        (command("cat $0", "{checkpoint}") + 'checkpoints = "other/*"\n', "nothing matches"),
        ('[models.rnafold]\ncheckpoints = "run/*"\n', "has none"),
    ],
)
def test_checkpoints_that_cannot_work_are_refused(table, message):
    write("run/1", "on")
    assert message in run_config(TOY_TASK + table, code=2).err


def test_checkpoints_of_predictions_need_not_cover_the_validation_rnas(toy):
    lines = Path("toy.csv").read_text().splitlines(keepends=True)
    write("run/step-1/out.csv", "".join([lines[0], *lines[1::4]]))
    write("run/step-2/out.csv", "".join(lines))
    run(TOY_TASK + '[models.m]\nkind = "predictions"\ncheckpoints = "run/step-*/out.csv"\n', 2)
    assert "validation_f1" not in result("m-step1") and result("m-step2")["validation_f1"] == {"test": 1}
