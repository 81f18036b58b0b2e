"""Whatever changes a model's answer changes its key, and nothing else does."""

import sys
from pathlib import Path

import pytest
from helpers import write
from making import model

from bench.models.registry import make_models, revision_of


@pytest.fixture(autouse=True)
def _own_modules(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("net", "plugged"):
        sys.modules.pop(name, None)


def write_project():
    write("net.py", "class Net:\n    def predict(self, sequence):\n        ...\n")
    write("checkpoint/shards/weights", "old")


def install(name, version, entry_points=""):
    write(f"site-packages/{name}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")
    write(f"site-packages/{name}.dist-info/top_level.txt", name)
    write(f"site-packages/{name}.dist-info/entry_points.txt", entry_points)
    sys.path.insert(0, str(Path("site-packages").absolute()))


PYTHON = {"kind": "python", "object": "net:Net"}


@pytest.mark.parametrize("elsewhere", [{}, {"requires": ["some-package"]}])
@pytest.mark.parametrize(
    "table",
    [
        PYTHON | {"options": {"path": "checkpoint"}},
        PYTHON | {"options": {"ensemble": [{"path": "checkpoint/shards/weights"}]}},
        {"kind": "command", "command": ["python", "net.py", "checkpoint"]},
        {"kind": "command", "command": ["python", "-m", "net", "--weights=checkpoint/"]},
        {"kind": "command", "command": ["sh", "-c", "cd .; python net.py $0 > log", "checkpoint"]},
        {"kind": "command", "command": ["cat"], "train": ["python", "net.py", "@checkpoint/shards/weights"]},
    ],
)
def test_its_source_and_the_files_that_it_names_are_in_the_key(table, elsewhere):
    write_project()
    keys = [revision_of(model(**table | elsewhere))]
    for path in ("checkpoint/shards/weights", "net.py"):
        write(path, Path(path).read_text() + "# edited")
        keys.append(revision_of(model(**table | elsewhere)))
    assert len(set(keys)) == 3
    for path in ("unrelated.py", "checkpoint/__pycache__/x.pyc", "checkpoint/.cache/lock"):
        write(path, "")
    assert revision_of(model(**table | elsewhere)) == keys[-1]


def test_the_configs_own_folder_is_not_hashed():
    command = model(kind="command", command=["cat", ".", "/", "x" * 5000])
    before = command.fingerprint()
    write("results/toy/m.json", "{}")
    assert command.fingerprint() == before


def test_the_temporary_folder_is_not_hashed_but_weights_in_it_are(monkeypatch):
    scratch = write("scratch/checkpoint/weights", "old").absolute().parents[1]
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    command = model(kind="command", command=["cat", f"--tmpdir={scratch}", str(scratch / "checkpoint")])
    before = command.fingerprint()
    write("scratch/another-programs-file", "")
    assert command.fingerprint() == before
    write("scratch/checkpoint/weights", "new")
    assert command.fingerprint() != before


def test_a_plug_in_objects_version_is_its_revision():
    write("site-packages/net.py", "def fold(sequence): ...\n")
    keys = set()
    for version in ("1", "2"):
        install("net", version, "[bench.models]\nnet = net:fold\n")
        keys.add(revision_of(model("net")))
    assert len(keys) == 2 and model("net").terms().versioned


def test_the_version_behind_a_script_that_pip_wrote_is_in_the_key():
    write("env/bin/fold", "#!/bin/sh\n").chmod(0o755)
    write("env/lib/python3.9/site-packages/f.dist-info/entry_points.txt", "[console_scripts]\nfold = f:main\n")
    keys = set()
    for version in ("1", "2"):
        write("env/lib/python3.9/site-packages/f.dist-info/METADATA", f"Name: f\nVersion: {version}\n")
        keys.add(revision_of(model(kind="command", command=["env/bin/fold"])))
    assert len(keys) == 2


PLUG_IN = """
from bench.models.base import Model
from bench.settings import ConfigPath

class Plugged(Model):
    weights: ConfigPath
"""


def test_a_plug_in_kinds_code_version_and_files_are_in_its_key():
    write_project()
    write("site-packages/plugged.py", PLUG_IN)
    points = "[bench.models]\nplugged = plugged:Plugged\n"
    keys = set()
    for change in (
        lambda: install("plugged", "1", points),
        lambda: install("plugged", "2", points),
        lambda: write("site-packages/plugged.py", PLUG_IN + "# edited"),
        lambda: write("checkpoint/shards/weights", "new"),
    ):
        change()
        keys.add(revision_of(model("plugged", weights="checkpoint")))
    assert len(keys) == 4


@pytest.mark.parametrize("name", ["mxfold2", "mxfold2-retrained", "efold", "squarna"])
def test_a_built_in_program_is_keyed_on_its_table_alone(name):
    for folder in ("python", "train", "predict", "numpy"):
        write(f"{folder}/file", "")
    assert revision_of(model(name)) == ""


def test_a_built_in_program_with_a_users_own_training_is_their_code():
    assert model("mxfold2-retrained").terms().versioned
    assert not model("mxfold2-retrained", train=["python", "mine.py", "{model}"]).terms().versioned


@pytest.mark.parametrize("extension", ["h5", "hdf5", "pt", "tar.bz2"])
def test_a_checkpoints_extension_is_no_step(extension):
    write(f"step-100.{extension}", "")
    assert list(make_models("m", {"kind": "predictions", "checkpoints": "step-*"})) == ["m-step100"]
