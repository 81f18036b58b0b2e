"""Reading a config file or suite, and narrowing it with --task and --model."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.errors import UserError, unknown
from bench.models.base import Model
from bench.models.registry import built_in_models, kinds, make_models
from bench.probe.settings import ProbeSettings
from bench.runner.suites import suites
from bench.settings import Settings, parse_settings
from bench.structure.record import located
from bench.structure.text import decode

DEFAULT_FILE = Path("bench.toml")
_NAME = re.compile(r"\w[\w.+@-]{0,99}")

Table = dict[str, Any]


class _File(Settings):
    tasks: dict[str, Table] = {}  # noqa: RUF012 (pydantic copies defaults)
    models: dict[str, Table] = {}  # noqa: RUF012
    probe: Table = {}  # noqa: RUF012


@dataclass(frozen=True)
class Config:
    tasks: dict[str, TaskSettings]
    models: dict[str, Model]
    probe: ProbeSettings


def check_names(names: Sequence[str]) -> None:
    """Task and model names become file names, on systems that ignore case too."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise UserError(f"the name {name!r} becomes a file name, so use only letters, digits and . _ + @ -")
        if sum(other.lower() == name.lower() for other in names) > 1:
            raise UserError(f"the name {name!r} is used twice, perhaps in another case")


def load_config(
    file: Path | None = None,
    suite: str | None = None,
    tasks: Sequence[str] = (),
    models: Sequence[str] | None = (),
) -> Config:
    """`tasks` and `models` choose from the config, or add built-in ones. With `models` None, none is loaded."""
    if file and suite:
        raise UserError("give either --config or --suite, not both")
    if not file and not suite and DEFAULT_FILE.is_file():
        file = DEFAULT_FILE
    suite = suite or "starter"
    if suite not in suites():
        raise UserError(unknown("suite", suite, suites()))
    label, folder = (str(file), file.parent) if file else (f"suite {suite!r}", None)
    with located(label):
        tables = parse_settings(_File, _read(file) if file else suites()[suite][1])
        with located("[probe]"):
            probe = parse_settings(ProbeSettings, tables.probe)
    chosen_tasks = {}
    for name, table in _choose("task", tables.tasks, tasks, list(BUILT_IN_TASKS), label).items():
        with located(f"{label}: [tasks.{name}]"):
            chosen_tasks[name] = _task_settings(name, table, folder)
    chosen_models: list[tuple[str, Model]] = []
    if models is not None:
        for name, table in _choose("model", tables.models, models, [*built_in_models(), *kinds()], label).items():
            with located(f"{label}: [models.{name}]"):
                chosen_models += make_models(name, table, folder).items()
    with located(label):
        check_names(list(chosen_tasks))
        check_names([name for name, _ in chosen_models])
    return Config(chosen_tasks, dict(chosen_models), probe)


def _read(file: Path) -> Table:
    try:
        return tomllib.loads(decode(file.read_bytes()))
    except OSError as error:
        raise UserError(f"cannot read the config: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"not valid TOML: {error}") from None


def _choose(
    what: str, tables: dict[str, Table], wanted: Sequence[str], built_in: list[str], label: str
) -> dict[str, Table]:
    for name in wanted:
        if name not in tables and name not in built_in:
            raise UserError(unknown(what, name, {*tables, *built_in}))
    if not wanted and not tables:
        raise UserError(f"{label}: no {what} is listed; add one, as in [{what}s.{built_in[0]}]")
    return {name: tables.get(name, {}) for name in wanted or tables}


def _task_settings(name: str, table: Table, folder: Path | None) -> TaskSettings:
    if name in BUILT_IN_TASKS:
        if "data" in table or "dataset" in table:
            raise UserError(f"{name!r} is a built-in task; give a task on other data another name")
        table = BUILT_IN_TASKS[name] | table
    elif not table:
        raise UserError(unknown("task", name, BUILT_IN_TASKS))
    return parse_settings(TaskSettings, table, folder)
