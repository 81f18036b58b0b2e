"""The built-in suites, as config tables."""

from typing import Any

from bench.models.registry import built_in_models

_REAL_TASKS = ["atlas", "bprna-ts0", "bprna-new", "archiveii-kfold", "archiveii-family"]
_FOLDERS = ["rnafold", "rnafold-mea"]
_PROBES = ["one-hot-3", "vienna-features"]
_UNCAPPED = {"train_size": "all", "max_train_length": "all", "probe_train_size": "all"}


def _of_kind(kind: str) -> list[str]:
    return [name for name, table in built_in_models().items() if table["kind"] == kind]


def _suite(tasks: list[str], models: list[str], **task_settings: Any) -> dict[str, Any]:
    return {"tasks": dict.fromkeys(tasks, task_settings), "models": {name: {} for name in models}}


def suites() -> dict[str, tuple[str, dict[str, Any]]]:
    """name -> (description, config)"""
    return {
        "starter": ("The demonstration task; needs no network", _suite(["starter"], _FOLDERS + _PROBES)),
        "atlas": (
            "The floor, controls and folders on atlas",
            _suite(["atlas"], [*_FOLDERS, *_PROBES, "one-hot", "random-transformer"]),
        ),
        "bprna": ("The floor and folders on TS0 and bpRNA-new", _suite(_REAL_TASKS[1:3], [*_FOLDERS, "one-hot-3"])),
        "cross-family": (
            "k-fold against family-fold on ArchiveII",
            _suite(_REAL_TASKS[3:], ["rnafold", "one-hot-3", "shadow-cnn"]),
        ),
        "language-models": (
            "Every built-in language model on atlas",
            _suite(["atlas"], ["rnafold", "one-hot-3", "random-transformer", *_of_kind("huggingface")]),
        ),
        "published": (
            "Predictions published by others, on every real task",
            _suite(_REAL_TASKS, _of_kind("published")),
        ),
        "full": (
            "bpRNA and ArchiveII with no cap on the training set",
            _suite(_REAL_TASKS[1:], [*_FOLDERS, "one-hot-3"], **_UNCAPPED),
        ),
    }
