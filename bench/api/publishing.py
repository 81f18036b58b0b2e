"""Building the site as the config now stands, whatever it said when the results were made."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import StrictBool

from bench.api.tasks import named_task
from bench.data.task_settings import BUILT_IN_TASKS
from bench.errors import UserError, located, unknown
from bench.models.registry import built_in_models, kinds
from bench.results.privacy import conceal, withdraw
from bench.results.schema import Result
from bench.results.store import Store
from bench.runner.config.loader import DEFAULT_FILE, Tables, read_tables
from bench.runner.config.task_tables import both_sides
from bench.settings import Settings, parse_settings


class Stated(Settings):
    """What one table says about publishing. None where it is silent."""

    publish_structures: StrictBool | None = None
    publish_config: StrictBool = False


class Privacy:
    """A config's word on what may leave the results folder. It loads no model, so it runs none of the user's code."""

    def __init__(self, store: Store, config: Path | None) -> None:
        """From `config`, or else the bench.toml here or beside the results folder."""
        usual = (DEFAULT_FILE, store.root.resolve().parent / DEFAULT_FILE)
        self.store, self.file = store, config or next(filter(Path.is_file, usual), None)
        tables = read_tables(self.file) if self.file else Tables()
        tasks, crossovers = both_sides(tables.tasks, str(self.file))
        self.table_of = {side: name for name, sides in crossovers.items() for side in sides}
        # What the config gives its data or its kind, and so needs no result to be known.
        self.defined = {("task", name) for name, table in tasks.items() if table.keys() & {"data", "dataset"}}
        self.defined |= {("model", name) for name, table in tables.models.items() if "kind" in table}
        with located(str(self.file)):
            for place in _places_of_keys(tables.model_dump()):
                if len(place) != 2 or place[0] == "probe":
                    raise UserError(
                        f"a key about publishing applies to nothing under [{'.'.join(place)}]; it goes right under "
                        "[tasks.NAME] or [models.NAME], and a name with a dot in it needs quotes"
                    )
            self.tasks, self.models = _stated(tasks, "tasks"), _stated(tables.models, "models")

    def check_consent(self) -> None:
        """Refuse while the user has not said, for each task on their own data, whether its RNAs may be seen."""
        silent = {
            self.table_of.get(result.task.name, result.task.name)
            for result in self.store.results()
            if result.task.has_own_data
            and result.task.publish_structures  # false is never a default
            and self.tasks.get(result.task.name, Stated()).publish_structures is None
        }
        if silent:
            tables = ", ".join(f"[tasks.{name}]" for name in sorted(silent))
            raise UserError(
                f"{self.file or DEFAULT_FILE}: say whether the site may show your own data; under {tables}, set "
                "publish_structures = false to publish only its scores, or true to publish the ids, sequences and "
                "structures too (--config names another config)"
            )

    def record(self) -> None:
        """Write into the results folder what the config keeps private, even of tasks and models that do not run."""
        for task in sorted(self.store.tasks()):
            if self.tasks.get(task, Stated()).publish_structures is False:
                withdraw(self.store, task)
            for model, stated in self.models.items():
                if stated.publish_structures is False:
                    withdraw(self.store, task, model)

    def enforce(self, results: list[Result]) -> list[Result]:
        """The results as a site may show them. No file changes."""
        self._check_names(results)
        for result in results:
            self._apply(result)
        # One result that asks for privacy is enough: the others may be from before the setting was made.
        private = {result.task.name for result in results if not result.task.publish_structures}
        for result in results:
            result.task.publish_structures = result.task.name not in private
        return list(map(self.store.without_private_ids, results))

    def _check_names(self, results: list[Result]) -> None:
        """A misspelt name must not pass for silence."""
        known = {
            "task": {*BUILT_IN_TASKS, *(result.task.name for result in results)},
            "model": {*built_in_models(), *kinds(), *(name for result in results for name in _names(result))},
        }
        for what, tables in (("task", self.tasks), ("model", self.models)):
            for name, stated in tables.items():
                if stated.model_fields_set and (what, name) not in self.defined and name not in known[what]:
                    raise UserError(
                        f"{self.file}: {min(stated.model_fields_set)} under [{what}s.{name}] applies to nothing: "
                        + unknown(what, name, known[what])
                    )

    def _apply(self, result: Result) -> None:
        task, model = result.task, result.model
        if stated := self.tasks.get(task.name):
            task.publish_config &= stated.publish_config
            if stated.publish_structures is False:
                task.publish_structures = False
            elif stated.publish_structures and not task.publish_structures:
                task.publish_structures = self._is_of_the_configs_rnas(result)
        if tables := [self.models[name] for name in _names(result) if name in self.models]:
            model.publish_config &= all(table.publish_config for table in tables)
            if wishes := {table.publish_structures for table in tables} - {None}:
                model.publish_structures = all(wishes)
        conceal(result)

    def _is_of_the_configs_rnas(self, result: Result) -> bool:
        """A result that was made private may be on other data than its task's name now stands for."""
        if not result.task.has_own_data:
            return True
        try:
            return named_task(result.task.name, self.file, None).folds_hash == result.task.folds_hash
        except UserError:
            return False


def _names(result: Result) -> set[str]:
    """The config tables that can speak for its model: that of its own name, and that of its series."""
    return {result.model.name, result.model.table}


def _places_of_keys(table: dict[str, Any], *place: str) -> Iterator[tuple[str, ...]]:
    """The path to each table, however deep, that holds a key about publishing."""
    for key, value in table.items():
        if key in Stated.model_fields:
            yield place
        elif isinstance(value, dict):
            yield from _places_of_keys(value, *place, key)


def _stated(tables: dict[str, dict[str, Any]], section: str) -> dict[str, Stated]:
    """A misspelt key must not pass for silence."""
    found = {}
    for name, table in tables.items():
        with located(f"[{section}.{name}]"):
            about_publishing = {key: table[key] for key in table if get_close_matches(key, Stated.model_fields, 1, 0.8)}
            found[name] = parse_settings(Stated, about_publishing)
    return found
