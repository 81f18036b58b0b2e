"""Models in environments of their own, built by the real uv from wheels made here."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_TASK, bench, result, run_config, start, wait_for, write
from making import QUERIES, model

from bench.cache import cache_dir
from bench.errors import UserError
from bench.models.base import Context, NoPrediction

STEMS = """
import sys
def fold(sequence):
    return "(" + "." * (len(sequence) - 2) + ")"
def main():
    text = sys.stdin.read().split()
    for header, sequence in zip(text[::2], text[1::2]):
        print(header, sequence, fold(sequence), sep="\\n")
"""
COMMAND = '[models.m]\nkind = "command"\nrequires = ["stems==1.2"]\ncommand = ["stems"]\nbatch = true\n'


@pytest.fixture(autouse=True)
def _wheels(monkeypatch):
    """The package `stems`, and a `pip` for set-up commands, in place of a package index."""
    Path("wheels").mkdir()
    for name, version, code in (("stems", "1.2", STEMS), ("pip", "99", "")):
        with zipfile.ZipFile(f"wheels/{name}-{version}-py3-none-any.whl", "w") as wheel:
            about = f"{name}-{version}.dist-info"
            wheel.writestr(f"{name}.py", code)
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/entry_points.txt", f"[console_scripts]\n{name} = {name}:main\n")
            wheel.writestr(f"{about}/RECORD", "")
    monkeypatch.setenv("UV_FIND_LINKS", str(Path("wheels").absolute()))
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(Path("uv").absolute()))


def environments():
    return [path for path in cache_dir().glob("environments/*") if path.is_dir()]


def test_requires_from_a_dry_run_to_a_fresh_clone(toy, monkeypatch):
    assert "install stems==1.2" in run_config(TOY_TASK + COMMAND, "--dry-run").out
    assert not environments()
    assert "install stems==1.2" in bench("run-all").err
    stored = result("m")
    assert stored["coverage"]["predicted"] == 12
    assert '"stems": "1.2"' in json.dumps(stored)
    assert find_spec("stems") is None
    monkeypatch.setenv("BENCH_CACHE_DIR", "another cache")
    Path("results/toy/m.json").unlink()
    bench("run-all", "--no-training")
    assert result("m")["metrics"] == stored["metrics"]
    assert not environments()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"requires": ["stems==7"]}, "could not install stems==7 for Python .*: uv exited with status 1: .*stems==7"),
        ({"setup": ["sh", "-c", "echo no compiler; exit 2"]}, "then run `sh -c .*`: sh exited with status 2: no comp"),
    ],
)
def test_a_failed_install_says_why_and_leaves_nothing(table, message):
    with pytest.raises(UserError, match=message):
        model(kind="command", command=["stems"], **table).set_up(Context())
    assert not environments()


def test_an_install_that_was_killed_is_begun_again(toy):
    script = "test ! -e $0/half && touch $0/half && (test -e waiting || (touch waiting; sleep 600))"
    write("bench.toml", TOY_TASK + COMMAND + f'setup = ["sh", "-c", "{script}", "{{environment}}"]\n')
    with start("run-all") as running:
        wait_for(Path("waiting").exists)
        running.kill()
    bench("run-all")
    assert result("m")["coverage"]["predicted"] == 12


def test_two_workers_build_one_environment_whose_pip_is_its_own():
    table = {"kind": "command", "command": ["stems"], "setup": ["sh", "-c", "command -v pip >> builds; sleep 1"]}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda made: made.set_up(Context()), [model(**table), model(**table)]))
    (built,) = environments()
    assert Path("builds").read_text() == f"{built}/bin/pip\n"


def test_a_set_up_script_is_in_the_key_and_what_it_makes_is_not():
    write("fetch.sh", "echo fetched >> $1")
    made = model(kind="command", command=["stems"], setup=["sh", "fetch.sh", "weights"])
    before = made.fingerprint()
    made.set_up(Context())
    assert Path("weights").read_text() == "fetched\n"
    assert (made.fingerprint(), made.forecast([])) == (before, [])
    write("fetch.sh", "echo other >> $1")
    assert made.fingerprint() != before
    assert made.forecast([])


def test_an_existing_environment_is_used_as_it_is():
    maker = model(kind="command", command=["stems"], requires=["stems"])
    maker.set_up(Context())
    table = {"kind": "command", "command": ["stems"], "environment": str(maker.prefix())}
    user, context = model(**table), Context()
    user.set_up(context)
    assert context.packages == {"stems": "1.2"}
    assert user.forecast([]) == []
    assert next(user.predict(QUERIES, context)).pairs.tolist() == [[0, 8]]
    before = user.fingerprint()
    write(maker.prefix() / "conda-meta" / "libgcc-ng-14.1-h1_0.json", "{}")
    assert user.fingerprint() != before
    with pytest.raises(UserError, match="installs nothing into an existing `environment`"):
        model(**table, requires=["stems"])
    with pytest.raises(UserError, match="nowhere is not an environment"):
        model(**table | {"environment": "nowhere"}).fingerprint()


OBJECTS = """
import os, sys, stems

class Base:
    def fit(self, train, validation, seed):
        print("chatter")
        self.known = {rna.sequence: rna.pairs for rna in train}

class Memoriser(Base):
    def predict(self, sequence):
        return self.known.pop(sequence, None)

class Widths:
    def __init__(self, width):
        self.width = width
    def embed(self, sequence):
        return [[1.5] * self.width for base in sequence]

def fold(sequence):
    return stems.fold(sequence)

def matrix(sequence):
    sys.path.append(os.environ["NUMPY_FOLDER"])
    import numpy
    return numpy.eye(len(sequence))[::-1] * 0.8

def raises(sequence):
    raise KeyError("no such base")

def dies(sequence):
    print("out of luck", file=sys.stderr, flush=True)
    os._exit(9)

hidden = type("Hidden", (Widths,), {})(2)
"""


def elsewhere(name, **table):
    write("objects.py", OBJECTS)
    return model(kind="python", object=f"objects:{name}", requires=["stems"], **table)


def test_python_objects_in_another_interpreter(toy, monkeypatch):
    monkeypatch.setenv("NUMPY_FOLDER", str(Path(np.__file__).parents[1]))
    widths = elsewhere("Widths", options={"width": 3})
    assert widths.terms().protocol == "probe" and widths.fingerprint() and not environments()
    assert next(widths.embed(QUERIES, Context())).tolist() == [[1.5] * 3] * 9
    assert next(elsewhere("fold").predict(QUERIES, Context())).pairs.tolist() == [[0, 8]]
    assert next(elsewhere("matrix").predict(QUERIES, Context())).probabilities[0, 8] == pytest.approx(0.8)
    trained = elsewhere("Memoriser")
    trained.fit(toy[:1], toy[1:2], Context())
    for one in (deepcopy(trained), trained):  # each forgets what it has answered, and only it does
        known, unknown = one.predict([rna.query() for rna in toy[:2]], Context())
        assert known.pairs.tolist() == toy[0].pairs.tolist()
        assert isinstance(unknown, NoPrediction)


def test_what_goes_wrong_in_another_interpreter_is_told():
    for name, message in {
        "raises": r"objects:raises failed in predict: KeyError: 'no such base' \(.*objects.py, line \d+\)",
        "dies": "objects:dies exited with status 9: out of luck",
        "absent": "objects:absent failed in load: AttributeError",
        "hidden": r"add methods = \['embed'\]",
    }.items():
        with pytest.raises(UserError, match=message):
            list(elsewhere(name).predict(QUERIES, Context()))
    assert next(elsewhere("hidden", methods=["embed"]).embed(QUERIES, Context())).shape == (9, 2)
