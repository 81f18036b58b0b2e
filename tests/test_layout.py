"""The direction in which data flows, held by the imports themselves."""

import ast
import re

import pytest
from helpers import ROOT

from bench.data.published import published_sets
from bench.data.task_settings import BUILT_IN_TASKS

ORDER = [
    *("structure", "reading", "scoring", "data", "models", "probe", "results", "analysis", "wording"),
    *("study", "runner", "tables", "report", "api", "cli"),
]
RUNNING = {"models", "probe", "study", "runner"}


def imported_packages(path):
    """At any depth, so that an import inside a function counts too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.split(".")[1] for name in names if name.startswith("bench."))


def test_every_package_has_its_place():
    assert {path.parent.name for path in ROOT.glob("bench/*/__init__.py")} == set(ORDER)


@pytest.mark.parametrize("package", ORDER[:-1])
def test_no_package_imports_one_to_its_right(package):
    forbidden = set(ORDER[ORDER.index(package) + 1 :])
    if package in ("results", "analysis", "wording", "tables", "report"):  # only files link the two halves
        forbidden |= RUNNING
    for path in (ROOT / "bench" / package).rglob("*.py"):
        assert not forbidden.intersection(imported_packages(path)), path


def test_no_code_or_template_outside_data_knows_a_task_or_source_by_name():
    names = {*BUILT_IN_TASKS, *(one.repository for one in published_sets())} - {"starter"}  # `evaluate`'s default
    quoted = re.compile(f"[\"']({'|'.join(map(re.escape, names))})[\"']")
    for path in [*ROOT.glob("bench/**/*.py"), *ROOT.glob("templates/**/*.html"), *ROOT.glob("templates/**/*.js")]:
        if path.parent != ROOT / "bench/data":
            assert not quoted.search(path.read_text()), path
