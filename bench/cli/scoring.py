"""bench score, compare and verify"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from bench.cli.options import RESULTS, Results, TaskName
from bench.cli.output import print_table
from bench.errors import UserError, unknown

Assignments = list[str] | None


def _assignments(given: Assignments) -> dict[str, str]:
    for text in given or []:
        if "=" not in text:
            raise UserError(f"expected NAME=VALUE, not {text!r}")
    return dict(text.split("=", 1) for text in given or [])


def score(
    reference: Annotated[Path, Argument(help="The true structures: a file, folder, glob or archive.")],
    predicted: Annotated[Path, Argument(help="The predicted structures, in any of the same forms.")],
    as_json: Annotated[bool, Option("--json", help="Print metrics and coverage as in a result.")] = False,
    column: Annotated[Assignments, Option(metavar="FIELD=NAME", help="A column of the predicted table.")] = None,
    select: Annotated[Assignments, Option(metavar="COLUMN=VALUE", help="Use only these predicted rows.")] = None,
    index_base: Annotated[int, Option(min=0, max=1, help="What predicted pair lists count from.")] = 1,
    reference_column: Annotated[Assignments, Option(metavar="FIELD=NAME", help="A reference column.")] = None,
    reference_index_base: Annotated[int, Option(min=0, max=1, help="What reference pair lists count from.")] = 1,
) -> None:
    """Score predicted structures against references; needs no config."""
    from bench import api
    from bench.report.text import interval
    from bench.settings import parse_settings
    from bench.structure import ReadOptions

    for_reference = {"columns": _assignments(reference_column), "index_base": reference_index_base}
    for_predicted = {"columns": _assignments(column), "select": _assignments(select), "index_base": index_base}
    scored = api.score(
        reference,
        predicted,
        reference_options=parse_settings(ReadOptions, for_reference),
        predicted_options=parse_settings(ReadOptions, for_predicted),
    )
    coverage = scored.coverage
    if as_json:
        metrics = {name: asdict(estimate) for name, estimate in scored.metrics.items()}
        echo(json.dumps({"metrics": metrics, "coverage": coverage.model_dump()}, indent=1, allow_nan=False))
        return
    rows = [
        (name, f"{one.value:.4f}", interval(one.ci_low, one.ci_high), one.n) for name, one in scored.metrics.items()
    ]
    print_table(["metric", "value", "95 % interval", "n"], rows)
    echo(f"\n{coverage.predicted:,} of {coverage.total:,} RNAs have a prediction.")
    if coverage.predicted < coverage.total:
        echo(f"The others score 0; over the predicted RNAs alone, F1 is {scored.metrics['bp_f1'].over_predicted:.4f}.")
    if coverage.several_partners:
        echo(f"{coverage.several_partners:,} give some base several partners, and are scored as given.")


def compare(
    task: TaskName,
    first: Annotated[str, Argument(metavar="A")],
    second: Annotated[str, Argument(metavar="B")],
    results: Results = RESULTS,
    scoring: Annotated[str, Option(help="exact, slip or canonical.")] = "exact",
    mean: Annotated[str | None, Option(help="rna or family; the task's headline by default.")] = None,
) -> None:
    """Print the paired test of two models on a task."""
    from bench.report.text import describe_comparison
    from bench.results.board import boards
    from bench.results.schema import Result
    from bench.results.store import Store, load

    paths = Store(results).result_paths()
    if not paths:
        raise UserError(f"{results}: no results; `bench run-all` makes them")
    if task not in (tasks := {path.parent.name for path in paths}):
        raise UserError(f"{results}: {unknown('task', task, tasks)}")
    stored = {path.stem: load(path, Result) for path in paths if path.parent.name == task}
    for name in (first, second):
        if name not in stored:
            raise UserError(f"{results / task}: {unknown('model', name, stored)}")
        if stored[name].partial:
            raise UserError(f"{name} has folds missing on {task}, so it cannot be compared yet")
    a, b = stored[first], stored[second]
    board = next(board for board in boards(list(stored.values())) if a in board.results)
    if a is b or b not in board.results:
        raise UserError(
            "name two different models" if a is b else f"{first} and {second} were tested on different RNAs"
        )
    views, key = {view.key: view for view in board.views}, f"{scoring}-{mean or board.headline.unit}"
    if key not in views:
        raise UserError(unknown("scoring and mean", key, views))
    echo(f"{task}: {views[key].label}")
    echo("\n".join(describe_comparison(board, a, b, views[key])))


def verify(
    paths: Annotated[list[Path] | None, Argument(help="Result files; by default, all of them.")] = None,
    results: Results = RESULTS,
) -> None:
    """Check results against the schema, their counts and their structures."""
    from bench.results.store import Store
    from bench.results.verify import verify as check

    files = [
        file
        for path in paths or [results]
        for file in (Store(path).result_paths() or sorted(path.glob("*.json")) if path.is_dir() else [path])
    ]
    for file in files or [results]:
        if not file.is_file():
            raise UserError(f"{file}: no results there")
    failed = 0
    for file in files:
        problems, with_structures = check(file)
        failed += bool(problems)
        basis = "counts and structures" if with_structures else "counts; its structures are not here"
        echo(f"FAILED {file}" if problems else f"ok     {file} (from {basis})")
        for problem in problems[:10]:
            echo(f"         {problem}")
    echo(f"{len(files) - failed} of {len(files)} results hold.")
    raise Exit(1 if failed else 0)
