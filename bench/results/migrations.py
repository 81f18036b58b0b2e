"""Bringing a file of an earlier format up to date as it is loaded. Its `format_version` still says how it was written.

A key that a format only added needs nothing here: it is `Omissible` in the schema, and is empty where it is absent.
"""

from bench.data.families import describe_family
from bench.data.task_settings import BUILT_IN_TASKS, RESERVED_NAMES
from bench.results.packing import Content
from bench.results.records import JobRecord
from bench.results.schema import Result, Stored

_COUNTS_OF_FORMAT_1 = (
    *("reference", "predicted", "correct", "slipped_predicted", "slipped_reference"),
    *("noncanonical", "noncanonical_correct", "knotted", "knotted_correct"),
)


def migrate(content: Content, schema: type[Stored]) -> None:
    version = content["format_version"]
    if schema is Result and version < 2:
        _describe(content["task"], content["families"])
    if schema is Result and version < 4:
        _place_in_series(content["model"])
        if content.get("leakage"):
            content["leakage"].setdefault("identical", [])  # format 2 did not look for them
        for run in (content["rnas"], *content.get("runs", [])):
            _write_out_zeros(run, of_pairs="truth" not in content["task"])
    if schema is JobRecord:
        content.pop("read", None)  # format 3 listed the files that a user's model had opened
        if auc := content.pop("auc", None):  # until format 3 it was no ordinary measure
            content["values"] = content.get("values", {}) | {"shadow_auc": auc}


def _describe(task: Content, families: Content) -> None:
    """Format 1 stored no title, counterpart or caveats of a task, and left some families without a label."""
    if task["name"] in RESERVED_NAMES:  # the built-in tasks of that time, whose names no other could take
        declared = BUILT_IN_TASKS[task["name"]]
        task |= {key: declared[key] for key in ("title", "counterpart", "caveats") if key in declared}
        task["built_in"] = True
    named = zip(families["name"], families["label"], strict=False)
    families["label"] = [label or describe_family(name).label for name, label in named]


def _place_in_series(model: Content) -> None:
    """Until format 4, one of several layers named its config table in `encoder.sweep`."""
    if (encoder := model.get("encoder")) and (table := encoder.pop("sweep", None)):
        model["series"] = {"name": table, "layer": encoder["layer"]}


def _write_out_zeros(run: Content, *, of_pairs: bool) -> None:
    """Until format 4, a count that was 0 throughout was left out. `zeros` named it, unless format 1 had it."""
    for name in (*run.pop("zeros", []), *(_COUNTS_OF_FORMAT_1 if of_pairs else ())):
        run["counts"].setdefault(name, [0] * len(run["counts"]["length"]))
