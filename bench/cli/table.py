"""bench table"""

from typing import Annotated

from typer import Option, echo

from bench.cli.options import RESULTS, Results, WithReference
from bench.errors import check_known

Names = list[str] | None
_BREAKDOWNS = "length, family, distance, type, pseudoknots, identity, seen, step or layer"


def command(
    task: Annotated[Names, Option(help="A column; repeat it for more. By default, every task.")] = None,
    model: Annotated[Names, Option(help="A row, or a series; repeat it for more. By default, every model.")] = None,
    format: Annotated[str, Option(help="markdown, latex, csv or json.")] = "markdown",
    scoring: Annotated[str | None, Option(help="exact, slip or canonical; each task's own by default.")] = None,
    metric: Annotated[str | None, Option(help="Any metric, such as helix_f1, or calibration.")] = None,
    mean: Annotated[str | None, Option(help="rna or family; each task's headline by default.")] = None,
    by: Annotated[str | None, Option(help=f"Break the score down by {_BREAKDOWNS}.")] = None,
    cost: Annotated[bool, Option("--cost", help="Add each model's time and memory, from `bench cost`.")] = False,
    with_reference: WithReference = False,
    results: Results = RESULTS,
) -> None:
    """Print models by tasks, with intervals and a caption, for a paper."""
    from bench.results.store import Store
    from bench.tables import FORMATS, render
    from bench.tables.paper import chosen_table

    check_known("format", [format], FORMATS)
    store, tasks, models = Store(results), task or [], model or []
    chosen = chosen_table(
        store, tasks, models, scoring=scoring, mean=mean, metric=metric, by=by, cost=cost, with_reference=with_reference
    )
    echo(render(chosen, format), nl=False)
