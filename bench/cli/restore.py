"""bench restore"""

from typing import Annotated

from typer import Exit, Option, echo

from bench.cli.options import RESULTS, ConfigFile, DataDir, Results
from bench.cli.terminal.output import console


def command(
    task: Annotated[list[str] | None, Option(help="Restore only this task. Repeatable.")] = None,
    config: ConfigFile = None,
    results: Results = RESULTS,
    data_dir: DataDir = None,
) -> None:
    """Put back the structures that git ignores, which the arc diagrams need. It runs no model."""
    from bench.data.sources import Sources
    from bench.errors import UserError
    from bench.results.store import Store
    from bench.runner.restoring import restore

    if not (store := Store(results)).result_paths():
        raise UserError(f"{results}: no results there")
    ended = dict(restore(store, config, Sources(data_dir), task or (), console(errors=True)))
    failed = {path: reason for path, reason in ended.items() if reason}
    for path, reason in failed.items():
        echo(f"{path}: {reason}", err=True)
    echo(
        f"Restored {len(ended) - len(failed)} of {len(ended)} results." if ended else "No result lacks its structures."
    )
    raise Exit(1 if failed else 0)
