"""bench run-all"""

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, echo

from bench.cli.options import RESULTS, ConfigFile, DataDir, Jobs, Results
from bench.cli.terminal.output import console, print_table

if TYPE_CHECKING:
    from bench.results.schema import Result
    from bench.runner.plan import Plan


def command(
    config: ConfigFile = None,
    suite: Annotated[str | None, Option(help="A built-in suite; see `bench list`.")] = None,
    task: Annotated[list[str] | None, Option(help="Run only this task. Repeatable.")] = None,
    model: Annotated[list[str] | None, Option(help="Run only this model. Repeatable.")] = None,
    fold: Annotated[list[str] | None, Option(help="Run only this fold. Repeatable.")] = None,
    results: Results = RESULTS,
    data_dir: DataDir = None,
    jobs: Jobs = None,
    threads: Annotated[int | None, Option(min=1, help="The most threads for one job.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")] = None,
    seeds: Annotated[int, Option(min=1, help="Train this many times, and give the mean; a probe's stays seed 0.")] = 1,
    force: Annotated[bool, Option("--force", help="Run finished jobs again, and repair damaged files.")] = False,
    resume: Annotated[bool, Option("--resume", help="Keep what your own code finished in the last run.")] = False,
    no_training: Annotated[bool, Option("--no-training", help="Skip every job that would train or install.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would run and why.")] = False,
    no_audit: Annotated[bool, Option("--no-audit", help="Skip the audit of each task's training set.")] = False,
    device: Annotated[str | None, Option(help="For every model that has a `device`: auto, cpu, cuda, ...")] = None,
) -> None:
    """Score each model on each task."""
    from bench.api.publishing import Privacy
    from bench.data.sources import Sources
    from bench.results.store import Store
    from bench.runner.config.loader import load_config
    from bench.runner.execution.cluster import run_on_cluster
    from bench.runner.execution.local import run_in_workers
    from bench.runner.plan import Request, forecasts, make_plan
    from bench.runner.run import run
    from bench.workers import cores

    store, sources, loaded = Store(results), Sources(data_dir), load_config(config, suite, task or (), model or ())
    request = Request(
        loaded,
        loaded.load_tasks(sources),
        sources,
        store,
        seeds=seeds,
        folds=fold or (),
        force=force,
        resume=resume,
        training=not no_training,
        audit=not no_audit,
        device=device,
        processes=jobs or cores(),
    )
    begun = []

    def announce(plan: "Plan") -> None:
        begun.append(plan)
        _announce(plan, resume=resume)

    if dry_run:
        announce(plan := make_plan(request))
        rows = [(step.label, "run" if why else "keep", why or "finished") for step, why in plan.steps.items()]
        print_table(["job", "action", "why"], rows)
        for sentence in forecasts(plan.due):
            echo(sentence)
    else:
        Privacy(store, config).record()
        local = partial(run_in_workers, wanted=jobs, threads=threads)
        execute = partial(run_on_cluster, address=scheduler, threads=threads) if scheduler else local
        try:
            plan, scored = run(request, execute, console(errors=True), announce)
        except KeyboardInterrupt:
            if begun:  # before that, --resume would go on from an earlier run
                echo("Interrupted. Finished jobs are kept; to go on, run the same command with --resume.", err=True)
            raise Exit(130) from None
        _print_scores(scored)
    _print_problems(plan)
    raise Exit(1 if plan.failures else 0)


def _announce(plan: "Plan", *, resume: bool) -> None:
    from bench.runner.plan import listed

    echo(f"{len(plan.due)} of {len(plan.steps)} jobs to run; {len(plan.steps) - len(plan.due)} already finished.")
    own = [step.entry for step in plan.due if not step.entry.terms.versioned and step.entry.terms.project]
    if own and not resume:
        names = listed(list(dict.fromkeys(entry.model.origin.table for entry in own)))
        echo(f"{names}: runs again every time; to keep results, state `revision` or `depends_on`, or pass --resume.")


def _print_scores(results: "list[Result]") -> None:
    from bench.analysis.views import MEANS
    from bench.wording.notes import result_notes
    from bench.wording.numbers import interval

    rows = []
    for result in results:
        headline = result.headline()
        unit = f"{result.task.headline_metric.short}, {MEANS[result.task.headline]}"
        if result.model.readout == "dependency" and (precision := result.metric("bp_average_precision")):
            headline, unit = precision, f"average precision, {MEANS['rna']}"  # a map is ranked by it
        names = result.task.name, result.model.name, result.model.protocol
        score = f"{headline.value:.3f}", interval(headline.ci_low, headline.ci_high), unit
        rows.append((*names, *score, "; ".join(result_notes(result))))
    if rows:
        print_table(["task", "model", "protocol", "score", "95 % interval", "measured as", "notes"], rows)


def _print_problems(plan: "Plan") -> None:
    by_reason = defaultdict(list)
    for label, reason in plan.skipped.items():
        by_reason[reason].append(label)
    for reason, labels in by_reason.items():
        echo(f"Skipped {', '.join(labels)}: {reason}")
    for details in dict.fromkeys(failure.details for failure in plan.failures.values() if failure.details):
        echo(details, err=True)
    if plan.failures:
        print_table(["failed", "why"], [(label, one.reason) for label, one in plan.failures.items()], errors=True)
