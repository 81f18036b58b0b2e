"""bench cost"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from bench.cli.options import RESULTS, ConfigFile, Results
from bench.cli.terminal.output import print_table, say
from bench.errors import UserError

if TYPE_CHECKING:
    from bench.models.base import Model
    from bench.results.store import Store


def command(
    models: Annotated[
        list[str] | None, Argument(metavar="[MODEL]...", help="By default, each that has a result and can run here.")
    ] = None,
    time_limit: Annotated[float, Option(min=0.001, help="Seconds for one RNA, at which a model is stopped.")] = 60,
    config: ConfigFile = None,
    results: Results = RESULTS,
) -> None:
    """Measure each model's processor time and peak memory on random RNAs, against RNAfold's."""
    from bench.models.registry import make_models
    from bench.results.records import Costs
    from bench.results.store import Store
    from bench.runner.costing import RNAS_BY_LENGTH, cost_of, timings
    from bench.runner.folding import folding_models

    store = Store(results)
    chosen = folding_models(models, config) if models else _ready(store, config)
    if copying := [name for name, model in chosen.items() if model.terms().learns_from]:
        raise UserError(f"{copying[0]} has no cost of its own, since that depends on the RNAs that it looks up")
    say("rnafold: measuring")
    ((baseline, standard),) = make_models("rnafold", {}).items()
    rnafolds, _ = timings(standard, 100 * max(time_limit, 60), say)
    rows, failed = [], False
    for name, model in ({baseline: standard} | chosen).items():
        try:
            if model.identity() != standard.identity():
                say(f"{name}: measuring")
                cost = cost_of(*timings(model, time_limit, say), rnafolds, time_limit)
            else:
                cost = cost_of(rnafolds, "", rnafolds, time_limit)
        except UserError as error:
            say(f"{name}: {error}")
            failed = True
            continue
        store.root.mkdir(parents=True, exist_ok=True)
        with store.lock():
            store.save(store.costs_path, Costs(models=dict(sorted((store.costs() | {name: cost}).items()))))
        measures = zip(cost.seconds, cost.times_rnafold, cost.peak_megabytes, strict=True)
        cells = [f"{seconds:g} s ({ratio:g}×), {megabytes:,.0f} MB" for seconds, ratio, megabytes in measures]
        cells += ["–"] * (len(RNAS_BY_LENGTH) - len(cells))
        rows.append([name, f"{cost.start_up_seconds:g} s", *cells, cost.stopped])
    print_table(["model", "start-up", *(f"{length:,} nt" for length in RNAS_BY_LENGTH), ""], rows)
    echo(f"Processor time for one RNA, that over RNAfold's, and peak memory. Wrote {store.costs_path}")
    raise Exit(1 if failed else 0)


def _ready(store: "Store", config: Path | None) -> "dict[str, Model]":
    """The models with a result that can fold here, with nothing to install."""
    from bench.runner.folding import folding_models

    ready: dict[str, Model] = {}
    untrained = (one.model for one in store.results() if one.model.protocol == "predictor" and not one.training_set)
    for table in sorted({model.table for model in untrained}):
        with suppress(UserError):
            ready |= {name: model for name, model in folding_models([table], config).items() if not model.forecast([])}
    return ready
