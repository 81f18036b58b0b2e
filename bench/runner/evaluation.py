"""One model on one task: what `bench evaluate` and `bench.evaluate` run."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from rich.console import Console

from bench.analysis.board import Board, boards
from bench.data.sources import Sources
from bench.data.tasks import Task
from bench.errors import UserError
from bench.models.base import DESCRIPTIVE, Model
from bench.models.baselines.copying import expected_seconds
from bench.models.python.objects import Python
from bench.models.registry import built_in_models, make_models, variants_of
from bench.results.privacy import departures
from bench.results.reference import reference_store, with_reference
from bench.results.schema import Result
from bench.results.store import Store, readable
from bench.results.verify import trusted
from bench.runner.config.loader import Config, check_names, config_file, load_config, read_tables
from bench.runner.execution.job import Executor
from bench.runner.execution.local import run_in_process, run_in_workers
from bench.runner.plan import Plan, Request
from bench.runner.run import run

MOST_SECONDS_OF_COPYING = 180
_BASELINE_ROLES = ("baseline", "lookup-baseline", "lookup")


@dataclass(frozen=True)
class Evaluation:
    task_name: str
    config_file: Path | None  # as the user named it
    sources: Sources
    store: Store
    console: Console
    processes: int = 1  # above 1, the baselines and the audits run in worker processes

    @cached_property
    def config(self) -> Config:
        config = load_config(self.config_file, tasks=[self.task_name], models=None)
        if len(config.tasks) > 1:
            raise UserError(f"a crossover is two tasks, each with its own predictions: {' and '.join(config.tasks)}")
        return config

    @cached_property
    def task(self) -> Task:
        (task,) = self.config.load_tasks(self.sources)
        return task

    def score_files(self, name: str, paths: Sequence[Path], settings: dict[str, Any]) -> Result:
        """Each of `paths` is one training run's predictions."""
        keys = {key: value for key, value in self._keys(name, "predictions").items() if key != "checkpoints"}
        keys |= settings | {"kind": "predictions", "path": list(paths) if len(paths) != 1 else paths[0]}
        return self._score(make_models(name, keys))[0]

    def score_object(self, name: str, given: Any, settings: dict[str, Any], seeds: int = 1) -> Result:
        """Of several layers, each is stored and the last is returned. Of several readings, the standard one is."""
        model = Python.wrapping(given, name, self.store.root, **self._keys(name) | settings)
        results = self._score(variants_of(model, name), seeds)
        return max(reversed(results), key=lambda result: not result.model.readout)

    def board_with_baselines(self, result: Result) -> Board:
        """A result among the user's others and the reference's. Baselines that neither has are run."""
        board = self._board(result)
        wanted = {name: make_models(name, self._keys(name))[name] for name in self._baselines_to_run(board, result)}
        copying = [name for name, model in wanted.items() if model.terms().learns_from == "pool"]
        can_copy = self.task.truth == "pairs" and all(fold.train for fold in self.task.folds)
        if copying and (not can_copy or self._too_long_to_copy(copying)):
            wanted, copying = {name: model for name, model in wanted.items() if name not in copying}, []
        if not wanted:
            return board

        def announce(plan: Plan) -> None:
            if due := dict.fromkeys(step.entry.name for step in plan.due):
                self.console.print(f"Running the baselines that these test RNAs lack: {', '.join(due)}.")

        execute = partial(run_in_workers, wanted=None) if self.processes > 1 else run_in_process
        self._run(wanted, announce, execute, audit=bool(copying) and self._lacks_an_audit())
        return self._board(result)

    def _keys(self, name: str, kind: str | None = None) -> dict[str, Any]:
        """From the config's table of this name: all of it if it is of this kind, or else what it says of the model."""
        earlier = self._stored(name)
        keys = {"publish_structures": False} if earlier and not earlier.model.publish_structures else {}
        if not (file := config_file(self.config_file)):
            return keys
        table = read_tables(file).models.get(name, {})
        whole = kind is not None and table.get("kind") == kind
        about = DESCRIPTIVE | ({"inputs"} if kind == "predictions" else set())  # these were given theirs elsewhere
        keys |= {key: table[key] for key in table if key in about or (whole and key != "only_tasks")}
        if isinstance(sequences := keys.get("training_sequences"), str):
            return keys | {"training_sequences": file.parent / Path(sequences).expanduser()}
        return keys

    def _score(self, models: dict[str, Model], seeds: int = 1) -> list[Result]:
        """Run the models unless their jobs are finished, and store their results."""
        check_names(list(models))
        earlier = {name: found for name in models if (found := self._stored(name))}
        model = next(iter(models.values()))
        imported = model.kind == "predictions"
        for name, found in earlier.items():
            if imported and found.model.kind != model.kind:
                path, kind = self.store.result_path(self.task_name, name), found.model.kind
                raise UserError(f"{path} holds the result of another model, of kind {kind!r}; choose another name")

        def refuse_skipped(plan: Plan) -> None:
            for label, reason in plan.skipped.items():
                raise UserError(f"{label.rpartition(' / ')[2]} cannot run on {self.task_name}: {reason}")

        # The task's own audit tells the leaks that its split makes from those that the model's training adds.
        audit = not imported or (bool(model.training_sequences) and self._lacks_an_audit())
        results = self._run(models, refuse_skipped, run_in_process, audit=audit, seeds=seeds)
        for result in results:
            if result.model.name in earlier:
                self.console.print(_replaced(earlier[result.model.name], result))
        return results

    def _run(
        self, models: dict[str, Model], announce: Callable[[Plan], None], execute: Executor, **options: Any
    ) -> list[Result]:
        request = Request(replace(self.config, models=models), [self.task], self.sources, self.store, **options)
        plan, results = run(replace(request, processes=self.processes), execute, self.console, announce)
        for label, failure in plan.failures.items():
            if failure.details:
                raise RuntimeError(f"{label} failed:\n{failure.details}")
            raise UserError(failure.reason)
        return results

    def _lacks_an_audit(self) -> bool:
        """Whether none comes with bench."""
        return not reference_store().audit_path(self.task.name, self.task.folds_hash).is_file()

    def _stored(self, name: str) -> Result | None:
        return readable(self.store.result_path(self.task_name, name))

    def _board(self, result: Result) -> Board:
        """With `result` itself, since another run may by now have replaced its file."""
        others = [one for one in trusted(self.store, [self.task_name]) if one.model.name != result.model.name]
        found = boards(with_reference([result, *others], [self.task_name]), self.store)
        return next(board for board in found if any(one is result for one in board.results))

    def _baselines_to_run(self, board: Board, result: Result) -> list[str]:
        """Those that the board lacks, or has from before the training RNAs changed. A user's model keeps its name."""
        names = []
        for name, table in built_in_models().items():
            if table.get("role") not in _BASELINE_ROLES:
                continue
            if stored := self._stored(name):
                is_standard = stored.model.built_in and not departures(stored, "model")
                if is_standard and (stored.partial or stored.task.folds_hash != result.task.folds_hash):
                    names.append(name)
            elif not any(one.model.role == table["role"] for one in board.complete):
                names.append(name)
        return names

    def _too_long_to_copy(self, names: Sequence[str]) -> bool:
        """If so, says how to run the copying baselines."""
        if (seconds := expected_seconds(self.task)) <= MOST_SECONDS_OF_COPYING:
            return False
        words = ["bench", "run-all", "--task", self.task_name, *(word for name in names for word in ("--model", name))]
        places = {"--config": self.config_file, "--results": self.store.root, "--data-dir": self.sources.data_dir}
        words += [word for option, path in places.items() if path for word in (option, str(path))]
        self.console.print(
            f"The copying baselines would take up to {seconds / 60:.0f} minutes here, so they were left out. "
            f"To add them: {shlex.join(words)}",
            soft_wrap=True,
        )
        return True


def _replaced(earlier: Result, result: Result) -> str:
    sentence = f"Replaced the result of {result.model.name} on {result.task.name}"
    sentence += f", whose score was {earlier.headline().value:.3f}."
    if earlier.leakage and not result.leakage:
        return f"{sentence} It has no leak audit now; to get one, give the training sequences again."
    return sentence
