"""The wheel, installed on its own and run outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from helpers import QUICK, ROOT, TOY_TASK, files_in, result, write


@pytest.mark.parametrize("compiler", [True, False], ids=["compiler", "no compiler"])
def test_the_wheel_runs_from_an_empty_folder(toy, compiler):
    if compiler and not shutil.which("cc"):
        pytest.skip("no C compiler")
    Path("source").mkdir()
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    shutil.copytree(ROOT / "bench", "source/bench", ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    shutil.copytree(ROOT / "templates", "source/templates")
    shutil.copytree(ROOT / "results/atlas", "source/results/atlas")
    shutil.copytree(ROOT / "tests/fixtures/format-1/toy", "source/results/with-structures")
    shutil.copytree(ROOT / "tests/fixtures/format-4/many", "source/results/many")
    building = os.environ | ({} if compiler else {"CC": "/no/compiler"})
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "source"], env=building, check=True)
    shutil.unpack_archive(next(Path("source/dist").glob("*.whl")), "installed", "zip")
    with tarfile.open(next(Path("source/dist").glob("*.tar.gz"))) as sdist:
        shipped = [*sdist.getnames(), *files_in("installed/bench/reference_results")]
    assert "atlas/rnafold.json" in shipped and not [name for name in shipped if re.search("/(structures|folds)/", name)]
    assert sum("many/rnas/" in name for name in shipped) == 2, "in the source archive and in the wheel"
    shutil.rmtree("installed/bench/reference_results/with-structures")

    def run(*arguments):
        # -S leaves out the hook of the editable install, so nothing can come from the checkout.
        libraries = [str(Path("installed").absolute()), *(path for path in sys.path if path.endswith("site-packages"))]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(libraries)}
        done = subprocess.run(
            [sys.executable, "-S", "-m", "bench", *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    run("init", "--pages")
    write("bench.toml", TOY_TASK + "[models.one-hot-3]\n" + QUICK)
    assert ("C kernel is not built" in run("run-all")) != compiler
    assert (result("one-hot-3")["training"][0]["backend"] != "torch") == compiler
    run("run-all", "--task", "starter", "--model", "rnafold", "--dry-run")
    run("build-site")
    assert Path("site/assets/explorer.js").is_file() and "one-hot-3" in Path("site/index.html").read_text()
    assert "published-rinalmo" in run("compare", "atlas", "rnafold", "--with-reference")
    assert "the baseline, rnafold" in run("evaluate", "toy.csv", "--task", "toy", "--name", "mine")
