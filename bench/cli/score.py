"""bench score"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from bench.cli.reading_options import Assignments, reading_settings, with_reading_options
from bench.cli.terminal.output import print_table


@with_reading_options
def command(
    settings: dict[str, Any],
    reference: Annotated[Path, Argument(help="The true structures or reactivities: a file, folder, glob or archive.")],
    predicted: Annotated[Path, Argument(help="The predicted structures, pair probabilities or numbers for each base.")],
    as_json: Annotated[bool, Option("--json", help="Print metrics and coverage as in a result.")] = False,
    reference_column: Annotated[Assignments, Option(metavar="FIELD=NAME", help="A reference column.")] = None,
    reference_select: Annotated[Assignments, Option(metavar="COLUMN=VALUE", help="Only these reference rows.")] = None,
    reference_index_base: Annotated[int | None, Option(min=0, max=1, help="As --index-base, for references.")] = None,
    reference_format: Annotated[str | None, Option(metavar="FORMAT", help="As --format, for references.")] = None,
    reference_structure: Annotated[str | None, Option(metavar="WHICH", help="As --structure, for references.")] = None,
    reagent: Annotated[str | None, Option(metavar="NAME", help="The references' reagent, such as DMS.")] = None,
) -> None:
    """Score predicted structures or pair probabilities against references; needs no config."""
    from bench.api import scoring
    from bench.reading.options import ReadOptions
    from bench.scoring.metrics import METRICS
    from bench.settings import parse_settings
    from bench.wording.numbers import interval

    stated = reference_column, reference_select, reference_index_base, reference_format, reference_structure
    for_reference = parse_settings(ReadOptions, reading_settings(*stated) | {"reagent": reagent})
    scored = scoring.score(reference, predicted, reference_options=for_reference, **settings)
    coverage = scored.coverage
    if as_json:
        metrics = {name: asdict(estimate) for name, estimate in scored.metrics.items()}
        decoding = {} if scored.threshold is None else {"threshold": scored.threshold}
        echo(json.dumps({"metrics": metrics, "coverage": coverage.model_dump(), **decoding}, indent=1, allow_nan=False))
        return
    rows = [(name, f"{it.value:.4f}", interval(it.ci_low, it.ci_high), it.n) for name, it in scored.metrics.items()]
    print_table(["metric", "value", "95 % interval", "n"], rows)
    echo(f"\n{coverage.predicted:,} of {coverage.total:,} RNAs have a prediction.")
    if coverage.predicted < coverage.total:
        headline = next((metric for metric in METRICS if metric.name in scored.metrics), None)
        alone = scored.metrics[headline.name].over_predicted if headline else None
        if headline and alone is not None:
            echo(f"The others score 0; over the predicted RNAs alone, {headline.short} is {alone:.4f}.")
        else:
            echo("The others score 0.")
    if scored.threshold is not None:
        values = "scores" if settings.get("scores") else "probabilities"
        echo(f"Pairs were taken from the {values} above {scored.threshold:g}.")
    elif settings.get("scores"):
        echo("An F1 needs a threshold: state --threshold, or let `bench evaluate` take it from validation RNAs.")
    if coverage.several_partners:
        echo(f"{coverage.several_partners:,} give some base several partners, and are scored as given.")
