"""bench evaluate"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from bench.cli.options import RESULTS, ConfigFile, DataDir, Results
from bench.cli.reading_options import with_reading_options
from bench.cli.terminal.output import console


@with_reading_options
def command(
    settings: dict[str, Any],
    predictions: Annotated[
        list[Path], Argument(help="A file, folder, quoted glob or archive of predictions, for each training run.")
    ],
    task: Annotated[str, Option(help="A built-in task, or one in the config.")],
    name: Annotated[str, Option(help="What to call the model.")],
    trained_on: Annotated[
        Path | None, Option(metavar="FILE", help="The model's training sequences, to find leaked test RNAs.")
    ] = None,
    inputs: Annotated[
        list[str] | None, Option(metavar="INPUT", help="What else the model was given: reactivity or alignment.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print everything as JSON.")] = False,
    config: ConfigFile = None,
    results: Results = RESULTS,
    data_dir: DataDir = None,
) -> None:
    """Score your predictions on a task, and set them against the results that come with bench."""
    from bench.analysis.contest import standing
    from bench.cli.terminal.standing import evaluation_record, print_standing
    from bench.data.sources import Sources
    from bench.results.store import Store
    from bench.runner.evaluation import Evaluation
    from bench.workers import cores

    store = Store(results)
    run = Evaluation(task, config, Sources(data_dir), store, console(errors=True), cores())
    declared = {
        "training_sequences": trained_on,
        "inputs": [one for listed in inputs or () for one in listed.split(",")],
    }
    result = run.score_files(name, predictions, settings | {key: value for key, value in declared.items() if value})
    path = store.result_path(task, name)
    echo(f"Wrote {path}", err=as_json)

    board = run.board_with_baselines(result)
    whole = standing(board, name)
    leaked = board.exposure(result).leaked or frozenset()
    unleaked = standing(board, name, leaked) if 0 < len(leaked) < len(board.ids) else None
    if as_json:
        echo(json.dumps(evaluation_record(path, whole, unleaked), indent=1, allow_nan=False))
    else:
        print_standing(whole, unleaked)
