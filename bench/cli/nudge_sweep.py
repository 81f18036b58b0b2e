"""bench nudge-sweep"""

from typer import echo

from bench.cli.options import RESULTS, ConfigFile, DataDir, Full, Jobs, PerFamily, Results, TaskName
from bench.cli.terminal.output import say, show


def command(
    task: TaskName,
    per_family: PerFamily = 10,
    full: Full = False,
    jobs: Jobs = None,
    config: ConfigFile = None,
    results: Results = RESULTS,
    data_dir: DataDir = None,
) -> None:
    """Fold with one pseudo-energy b for every stacked base, from -1 to 1."""

    from bench.analysis.sweeps import sample_note
    from bench.api.tasks import named_task
    from bench.report.figures.sweep_plots import nudge_table
    from bench.results.store import Store
    from bench.study import sweeps
    from bench.workers import cores

    loaded = named_task(task, config, data_dir)
    sweep = sweeps.nudge_sweep(loaded, None if full else per_family, jobs or cores(), say)
    echo(f"Wrote {sweeps.save(sweep, loaded, Store(results))}. {sample_note(sweep)}")
    show(nudge_table(sweep))
