"""bench grid-search"""

from typing import Annotated

from typer import Option, echo

from bench.cli.options import RESULTS, ConfigFile, DataDir, Full, Jobs, PerFamily, Results, TaskName
from bench.cli.terminal.output import say


def command(
    task: TaskName,
    model: Annotated[str, Option(help="A shadow-cnn with finished folds.")] = "shadow-cnn",
    per_family: PerFamily = 10,
    full: Full = False,
    jobs: Jobs = None,
    config: ConfigFile = None,
    results: Results = RESULTS,
    data_dir: DataDir = None,
) -> None:
    """Score 11 x 11 values of Deigan's m and b on a shadow-cnn's validation RNAs."""
    from bench.analysis.sweeps import grid_finding, sample_note
    from bench.api.tasks import named_task
    from bench.results.store import Store
    from bench.runner.config.loader import load_config
    from bench.runner.jobs import Entry
    from bench.study import sweeps
    from bench.workers import cores

    loaded = load_config(config, tasks=[task], models=[model])
    chosen = next(iter(loaded.models.values()))
    entry = Entry(named_task(task, config, data_dir), model, chosen, loaded.probe)
    done = [record for step in entry.steps if (record := step.record(Store(results)))]
    sweep = sweeps.grid_search(entry.task, model, done, None if full else per_family, jobs or cores(), say)
    echo(f"Wrote {sweeps.save(sweep, entry.task, Store(results))}. {sample_note(sweep)}")
    echo(grid_finding(sweep))
