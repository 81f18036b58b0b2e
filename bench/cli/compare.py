"""bench compare"""

import json
from typing import Annotated

from typer import Argument, Option, echo

from bench.cli.options import RESULTS, Results, TaskName, WithReference


def command(
    task: TaskName,
    model: Annotated[str, Argument(metavar="A")],
    others: Annotated[list[str] | None, Argument(metavar="[B]...", help="By default, every other model.")] = None,
    results: Results = RESULTS,
    scoring: Annotated[str | None, Option(help="exact, slip or canonical; the task's own by default.")] = None,
    mean: Annotated[str | None, Option(help="rna or family; the task's headline by default.")] = None,
    with_reference: WithReference = False,
    without_leaked: Annotated[
        bool, Option("--without-leaked", help="Leave out the RNAs that the training of any of these models leaks.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the comparisons as JSON.")] = False,
) -> None:
    """Test model A against each B, corrected over just these comparisons."""
    from bench.analysis.contest import named_contest
    from bench.cli.terminal.standing import heading, print_comparisons
    from bench.results.store import Store
    from bench.wording.verdicts import comparison_records

    store = Store(results)
    contest = named_contest(store, task, model, others or [], scoring=scoring, mean=mean, reference=with_reference)
    contest = contest.without_leaked() if without_leaked else contest
    if as_json:
        echo(json.dumps({"comparisons": comparison_records(contest)}, indent=1, allow_nan=False))
        return
    echo(heading(contest))
    if without_leaked and not contest.board.left_out:
        echo("No leaked RNA has been counted for these models, so none was left out.")
    print_comparisons(contest)
