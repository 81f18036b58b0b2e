"""Building the site as the config now stands, whatever it said when the results were made."""

import logging
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import StrictBool

from bench.api.tasks import named_task
from bench.errors import UserError, located
from bench.results.privacy import conceal, withdraw_jobs
from bench.results.schema import Result
from bench.results.store import Store
from bench.runner.config.loader import DEFAULT_FILE, read_tables
from bench.runner.config.task_tables import both_sides
from bench.settings import Settings, parse_settings


class Stated(Settings):
    """What one table says about publishing. None where it is silent."""

    publish_structures: StrictBool | None = None
    publish_config: StrictBool = False


@dataclass(frozen=True)
class Privacy:
    """A config's word on what may leave the results folder. It loads no model, so it runs none of the user's code."""

    store: Store
    file: Path | None
    tasks: dict[str, Stated]
    models: dict[str, Stated]
    table_of: dict[str, str]  # for each side of a crossover

    @classmethod
    def read(cls, store: Store, config: Path | None) -> "Privacy":
        """From `config`, or else the bench.toml here or beside the results folder."""
        usual = (DEFAULT_FILE, store.root.resolve().parent / DEFAULT_FILE)
        file = config or next(filter(Path.is_file, usual), None)
        if not file:
            return cls(store, None, {}, {}, {})
        tables = read_tables(file)
        tasks, crossovers = both_sides(tables.tasks, str(file))
        table_of = {side: name for name, sides in crossovers.items() for side in sides}
        with located(str(file)):
            return cls(store, file, _stated(tasks, "tasks"), _stated(tables.models, "models"), table_of)

    def check_consent(self) -> None:
        """Refuse while the user has not said, for each task on their own data, whether its RNAs may be seen."""
        silent = {
            self.table_of.get(result.task.name, result.task.name)
            for result in self.store.results()
            if "data" in result.task.settings
            and result.task.publish_structures  # false is never a default
            and self.tasks.get(result.task.name, Stated()).publish_structures is None
        }
        if silent:
            tables = ", ".join(f"[tasks.{name}]" for name in sorted(silent))
            raise UserError(
                f"{self.file or DEFAULT_FILE}: say whether the site may show your own data; under {tables}, set "
                "publish_structures = false to publish only ids and scores, or true to publish the sequences and "
                "structures too (--config names another config)"
            )

    def enforce(self, result: Result) -> None:
        """Bring a loaded result into line with the config, and take its jobs out of git's sight if they are private."""
        task, model = result.task, result.model
        if stated := self.tasks.get(task.name):
            task.publish_config &= stated.publish_config
            if stated.publish_structures is False:
                task.publish_structures = False
            elif stated.publish_structures and not task.publish_structures:
                task.publish_structures = self._is_of_the_configs_rnas(result)
        if stated := self.models.get(model.table):
            model.publish_config &= stated.publish_config
            if stated.publish_structures is not None:
                model.publish_structures = stated.publish_structures
        conceal(result)
        if task.publish_structures and model.publish_structures:
            return
        if moved := withdraw_jobs(self.store, task.name, model.name if task.publish_structures else None):
            logging.getLogger(__name__).warning(
                f"{self.store.root / task.name}: moved {moved} private jobs to structures/folds, which git ignores"
            )

    def _is_of_the_configs_rnas(self, result: Result) -> bool:
        """A result that was made private may be on other data than its task's name now stands for."""
        if "data" not in result.task.settings:
            return True
        try:
            return named_task(result.task.name, self.file, None).folds_hash == result.task.folds_hash
        except UserError:
            return False


def _stated(tables: dict[str, dict[str, Any]], section: str) -> dict[str, Stated]:
    """A misspelt key must not pass for silence."""
    found = {}
    for name, table in tables.items():
        with located(f"[{section}.{name}]"):
            about_publishing = {key: table[key] for key in table if get_close_matches(key, Stated.model_fields, 1, 0.8)}
            found[name] = parse_settings(Stated, about_publishing)
    return found
