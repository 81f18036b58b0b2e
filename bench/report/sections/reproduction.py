"""Commands for a reader: those that give a result again, and the one that folds with a model."""

import glob
import re
import shlex
from typing import Any

import tomli_w

from bench.analysis.recommendations import cannot_fold, copies, was_live
from bench.analysis.views import league
from bench.results.privacy import HASHED, departures
from bench.results.reference import SUFFIX
from bench.results.schema import ModelInfo, Result

ConfigTable = dict[str, Any]

# They change no prediction, but they say how a result is credited, marked and ranked.
# A task's counterpart is left out, because it names a table that this config does not have.
_ABOUT_A_TASK = {"title", "description", "caveats", "references_from", "credit", "licence"}
_ABOUT_A_MODEL = {"title", "description", "citation", "licence", "training_data", "built_on", "role", "inputs"}
_ABOUT_A_MODEL |= {"sequence_only", "one_hot_control", "code_url", "paper_url", "how_to_install", "parameter_count"}
_CHECKPOINT_KEYS = "checkpoint", "id", "path"  # each kind of model takes a match of `checkpoints` in one of these
_INPUT_FILES = {"reactivity": "rna.shape", "alignment": "relatives.sto"}
_FILL_IN = f"# Each value that starts with {HASHED} is only a hash. Put the real one in its place.\n"
_RUN_FOLDERS = "# Put the folder of each training run in place of run-1, run-2 and so on.\n"


def reproduction(result: Result, *, withheld: bool = False) -> tuple[str, str]:
    """The config it needs, if any, and the command. `withheld` says that the task has since been made private."""
    name, model = _table_name(result.model), _model_table(result)
    task = _task_table(result)
    if withheld or not result.task.publish_structures:
        task["publish_structures"] = False
    if not result.model.publish_structures:
        model["publish_structures"] = False
    for table, about in ((task, result.task), (model, result.model)):
        if about.publish_config:
            table["publish_config"] = True
    live = was_live(result)
    config: ConfigTable = {}
    if task:
        config["tasks"] = {result.task.name: task}
    if model and not live:
        config["models"] = {name: model}
    if probe := departures(result, "probe"):
        config["probe"] = probe
    command = _python_call(result, model, with_config=bool(config)) if live else _command(result, name)
    note = _FILL_IN if HASHED in repr([task, model]) else ""
    if isinstance(runs := model.get("path"), list) and len(set(runs)) < len(runs):  # their folders were cut off
        model["path"], note = [f"run-{number}/{run}" for number, run in enumerate(runs, 1)], note + _RUN_FOLDERS
    return (note + tomli_w.dumps(_stated(config))).strip(), command


def fold_command(result: Result) -> str:
    """Empty for a model that `bench fold` cannot run, or that nobody would fold with."""
    model = result.model
    if not league(result).startswith("predictor") or cannot_fold(result) or model.role == "control":
        return ""
    words = ["bench", "fold", "rna.fa", "--model", model.name.removesuffix(SUFFIX)]
    words += [word for name in model.inputs for word in (f"--{name}", _INPUT_FILES[name])]
    return shlex.join(words + (["--known", "relatives.dbn"] if copies(result) else []))


def _table_name(model: ModelInfo) -> str:
    """Its config table's. A result that comes with bench is renamed beside a user's of the same name."""
    name = model.table.partition(SUFFIX)[0] if model.built_in else model.table
    return name.removesuffix("-with-bases") if model.readout == "with-bases" and not model.series else name


def _python_call(result: Result, model: ConfigTable, *, with_config: bool) -> str:
    keywords = {"name": _table_name(result.model)} | ({"config": "bench.toml"} if with_config else {})
    keywords |= {key: value for key, value in _stated(model).items() if key not in ("kind", "object")}
    arguments = ", ".join(f"{key}={value!r}" for key, value in keywords.items())
    return f"bench.evaluate(model, {result.task.name!r}, {arguments})  # in Python, with the same object"


def _command(result: Result, model: str) -> str:
    """It has no --no-training: a result that comes with bench has no finished jobs in the user's folder."""
    words = ["bench", "run-all", "--task", result.task.name, "--model", model]
    if result.seeds and result.training:
        words += ["--seeds", str(len(result.seeds.values))]
    if result.partial:
        finished = [fold for fold in result.task.folds if fold not in result.missing_folds]
        words += [word for fold in finished for word in ("--fold", fold)]
    renamed = result.model.built_in and result.model.name.endswith(SUFFIX)
    return shlex.join(words) + ("  # in another folder, since a model of yours has this name" if renamed else "")


def _task_table(result: Result) -> ConfigTable:
    if result.task.built_in:
        return departures(result, "task")
    return result.task.settings | _filled(result.task.model_dump(include=_ABOUT_A_TASK))


def _model_table(result: Result) -> ConfigTable:
    model, series = result.model, result.model.series
    table = departures(result, "model") if model.built_in and not series else _whole_table(model)
    if "title" in table and (series or model.readout):  # these add to the table's title, as they do to its name
        table["title"] = re.sub(r"(, step [\d,]+)?(, layer -?\d+)?(, with the bases)?$", "", model.title)
    if series and series.layer is not None:
        table["layer"] = [model.settings["layer"]]
    if series and series.step is not None and (key := next((key for key in _CHECKPOINT_KEYS if key in table), None)):
        match = str(table.pop(key))
        in_its_name = series.step in map(int, re.findall(r"\d+", match))  # or else in a folder that was cut off
        table["checkpoints"] = glob.escape(match) if in_its_name else f"*{series.step}/{glob.escape(match)}"
    if result.leakage and result.leakage.training_file:
        table["training_sequences"] = result.leakage.training_file
    return table


def _whole_table(model: ModelInfo) -> ConfigTable:
    table = model.settings | _filled(model.model_dump(include=_ABOUT_A_MODEL))
    if model.protocol == "published":  # its source supplies this
        table.pop("training_data", None)
    # The hub's latest weights may no longer be the ones that were scored.
    if pinned := re.match(rf"{re.escape(str(table.get('id')))}@([0-9a-f]{{40}})", model.revision):
        table["revision"] = pinned[1]
    return table


def _filled(table: ConfigTable) -> ConfigTable:
    return {key: value for key, value in table.items() if value}


def _stated(table: ConfigTable) -> ConfigTable:
    """TOML has no null, and an absent key means the same."""
    return {
        key: _stated(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None and value != {}
    }
