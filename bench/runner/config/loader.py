"""Reading a config file or suite, and narrowing it with --task and --model."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from tomllib import TOMLDecodeError
from typing import Any

from bench.data.sources import Sources
from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.data.tasks import Task, load_task
from bench.errors import UserError, check_known, failing, located
from bench.models.base import Model
from bench.models.registry import built_in_models, check_twin, kinds, make_models
from bench.probe.settings import ProbeSettings
from bench.reading.text import decode
from bench.runner.config.task_tables import ConfigTable, both_sides, listed_tasks, task_settings
from bench.settings import Settings, parse_settings


def suites() -> dict[str, tuple[str, dict[str, Any]]]:
    """name -> (description, config)"""
    declared = tomllib.loads(files("bench.runner.config").joinpath("suites.toml").read_text(encoding="utf-8"))
    return {name: (suite["description"], _config(name, suite)) for name, suite in declared.items()}


def _config(name: str, suite: dict[str, Any]) -> dict[str, Any]:
    tasks = [task for task, table in BUILT_IN_TASKS.items() if name in table["suites"]]
    of_kinds = [model for model, table in built_in_models().items() if table["kind"] in suite.get("kinds", [])]
    models: dict[str, dict[str, Any]] = {model: {} for model in suite.get("models", []) + of_kinds}
    for model, its_tasks in suite.get("only", {}).items():
        models[model]["only_tasks"] = its_tasks
    return {"tasks": dict.fromkeys(tasks, suite.get("task_settings", {})), "models": models}


DEFAULT_FILE = Path("bench.toml")
DEFAULT_SUITE = next(iter(suites()))
_NAME = re.compile(r"\w[\w.+@-]{0,99}")


class Tables(Settings):
    tasks: dict[str, ConfigTable] = {}
    models: dict[str, ConfigTable] = {}
    probe: ConfigTable = {}


@dataclass(frozen=True)
class Config:
    tasks: dict[str, TaskSettings]
    models: dict[str, Model]
    probe: ProbeSettings
    only_tasks: dict[str, list[str]] = field(default_factory=dict)  # by model

    def load_tasks(self, sources: Sources) -> list[Task]:
        return [load_task(name, settings, sources) for name, settings in self.tasks.items()]

    def models_for(self, task: str) -> dict[str, Model]:
        return {name: model for name, model in self.models.items() if task in self.only_tasks.get(name, [task])}


def check_names(names: Sequence[str]) -> None:
    """Task and model names become file names, on systems that ignore case too."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise UserError(f"the name {name!r} becomes a file name, so use only letters, digits and . _ + @ -")
        if sum(other.lower() == name.lower() for other in names) > 1:
            raise UserError(f"the name {name!r} is used twice, perhaps in another case")


def config_file(file: Path | None) -> Path | None:
    """The one that was named, or ./bench.toml if there is one."""
    return file or (DEFAULT_FILE if DEFAULT_FILE.is_file() else None)


def read_tables(file: Path) -> Tables:
    """As they are written. No model is made, so none of the user's code is imported."""
    with located(str(file)), failing("cannot read the config", OSError), failing("not valid TOML", TOMLDecodeError):
        return parse_settings(Tables, tomllib.loads(decode(file.read_bytes())))


def load_config(
    file: Path | None = None,
    suite: str | None = None,
    tasks: Sequence[str] = (),
    models: Sequence[str] | None = (),
) -> Config:
    """`tasks` and `models` choose from the config, or add built-in ones. With `models` None, none is loaded."""
    file = file if suite else config_file(file)
    label, folder = (str(file), file.parent) if file else (f"suite {suite or DEFAULT_SUITE!r}", None)
    tables = _tables(file, suite)
    with located(f"{label}: [probe]"):
        probe = parse_settings(ProbeSettings, tables.probe)
    task_tables, crossovers = both_sides(tables.tasks, label)
    wanted = [side for name in tasks for side in crossovers.get(name, [name])]
    chosen_tasks = {}
    for name, table in _choose("task", task_tables, wanted, list(BUILT_IN_TASKS), label).items():
        with located(f"{label}: [tasks.{name}]"):
            chosen_tasks[name] = task_settings(name, table, folder, [*task_tables, *BUILT_IN_TASKS])
    with located(label):
        check_names(list(chosen_tasks))
    chosen_models, limits = ({}, {}) if models is None else _models(tables.models, models, file, label)
    only_tasks = {}
    for model, (name, limit) in [] if tasks and models else limits.items():  # naming both asks for just that pair
        with located(f"{label}: [models.{name}]"):
            only_tasks[model] = listed_tasks(limit, crossovers, [*task_tables, *BUILT_IN_TASKS])
    return Config(chosen_tasks, chosen_models, probe, only_tasks)


def load_models(file: Path | None, names: Sequence[str]) -> dict[str, Model]:
    """Built-in models, or those of the config, which need list no task."""
    file = config_file(file)
    return _models(read_tables(file).models if file else {}, names, file)[0]


def _models(
    tables: dict[str, ConfigTable], wanted: Sequence[str], file: Path | None, label: str = ""
) -> tuple[dict[str, Model], dict[str, tuple[str, object]]]:
    """The chosen models, and for each that has `only_tasks` its table's name and that value."""
    label = label or str(file or "")
    models: list[tuple[str, Model]] = []
    only_tasks: dict[str, tuple[str, object]] = {}
    built_in = [*built_in_models(), *kinds()]
    table_of = {name: _table_of(name, {*tables, *built_in}) for name in wanted}
    for name, table in _choose("model", tables, list(table_of.values()), built_in, label).items():
        with located(f"{label}: [models.{name}]"):
            check_twin(table, tables)
            made = make_models(name, {key: table[key] for key in table if key != "only_tasks"}, file and file.parent)
            if wanted and name not in wanted:
                check_known("model", [one for one in wanted if table_of[one] == name], made)
                made = {one: model for one, model in made.items() if one in wanted}
        models += made.items()
        only_tasks |= dict.fromkeys(made, (name, table["only_tasks"])) if "only_tasks" in table else {}
    with located(label):
        check_names([name for name, _ in models])
    return dict(models), only_tasks


def _table_of(name: str, tables: set[str]) -> str:
    """A result's name is its table's, and then perhaps its step, its layer and its reading."""
    stems = (name[: part.start()] for part in re.finditer(r"-step\d|-layer-?\d|-with-bases", name))
    return max((stem for stem in (name, *stems) if stem in tables), key=len, default=name)


def _tables(file: Path | None, suite: str | None) -> Tables:
    """With both, the suite's models on those of the file's tasks that name the suite."""
    check_known("suite", [suite] if suite else [], suites())
    if not file:
        return parse_settings(Tables, suites()[suite or DEFAULT_SUITE][1])
    own = read_tables(file)
    if not suite:
        return own
    members = {name: table for name, table in own.tasks.items() if suite in table.get("suites", [])}
    if not members:
        raise UserError(f'give either --config or --suite, not both, unless a task in {file} has suites = ["{suite}"]')
    built_in = suites()[suite][1]
    shared = next(iter(built_in["tasks"].values()))
    tasks = {name: table | shared for name, table in members.items()}
    return Tables(tasks=tasks, models=built_in["models"], probe=own.probe)


def _only_privacy(table: ConfigTable) -> bool:
    return bool(table) and table.keys() <= {"publish_structures", "publish_config"}


def _choose(
    what: str, tables: dict[str, ConfigTable], wanted: Sequence[str], built_in: list[str], label: str
) -> dict[str, ConfigTable]:
    # A table with only these keys is about results that `evaluate` stored, and is nothing to run.
    tables = {name: table for name, table in tables.items() if name in built_in or not _only_privacy(table)}
    check_known(what, wanted, {*tables, *built_in})
    if not wanted and not tables:
        raise UserError(f"{label}: no {what} is listed; add one, as in [{what}s.{built_in[0]}]")
    return {name: tables.get(name, {}) for name in wanted or tables}
