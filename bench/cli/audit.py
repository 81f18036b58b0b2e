"""bench audit"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from bench.cli.options import RESULTS, ConfigFile, DataDir, Jobs, Results, TaskName
from bench.cli.terminal.output import print_table, say

if TYPE_CHECKING:
    from bench.data.tasks import Task

Findings = tuple[dict[str, str], list[dict[str, Any]]]  # a summary, and a row for each test RNA


def command(
    task: TaskName,
    train: Annotated[
        Path | None, Option(metavar="FILE", help="Your own training sequences, in place of the task's.")
    ] = None,
    out: Annotated[Path | None, Option("--out", "-o", help="Write each test RNA's row to this CSV file.")] = None,
    force: Annotated[bool, Option("--force", help="Measure again, ignoring what is stored.")] = False,
    jobs: Jobs = None,
    config: ConfigFile = None,
    results: Results = RESULTS,
    data_dir: DataDir = None,
) -> None:
    """Measure how close a task's test RNAs are to its training RNAs, or to yours."""
    from bench.api.tasks import named_task
    from bench.atomic import write_new
    from bench.tables import Table, render
    from bench.workers import cores

    loaded, jobs = named_task(task, config, data_dir), jobs or cores()
    summary, rows = _against_file(loaded, train, force, jobs) if train else _against_task(loaded, results, force, jobs)
    print_table([task, ""], summary.items())
    if out:
        write_new({out: render(Table.plain(rows), "csv")})
        echo(f"Wrote {out}")


def _against_task(task: "Task", results: Path, force: bool, jobs: int) -> Findings:
    from bench.analysis.audits import audit_rows, audit_summary
    from bench.results.privacy import withdraw
    from bench.results.store import Store
    from bench.study.audit import on_both_sides, stored_audit

    store = Store(results)
    if not task.settings.publish_structures:  # an audit names its RNAs
        withdraw(store, task.name)
    found = stored_audit(task, store, say, force=force, jobs=jobs)
    sequences, clans = on_both_sides(task)
    summary = audit_summary(found) | {"Sequences on both sides of a fold": f"{sequences:,}"}
    if any(rna.family or rna.clan for rna in task.test):
        summary["Clans on both sides of a fold"] = f"{clans:,}"
    return summary, audit_rows(found)


def _against_file(task: "Task", path: Path, force: bool, jobs: int) -> Findings:
    from bench.study.training_leaks import audit_training

    leakage, rows = audit_training(task, path, say, force=force, jobs=jobs)
    tested = len(rows)
    summary = {
        "Test RNAs": f"{tested:,}",
        "Training sequences": f"{leakage.training_size:,}",
        "Leaked": f"{len(leakage.leaked):,} ({len(leakage.leaked) / tested:.1%})",
        "Leaked when shuffled, by chance": f"{round(leakage.shuffled_rate * tested):,} ({leakage.shuffled_rate:.1%})",
    }
    return summary, [row | {"leaked": "true" if row["leaked"] else "false"} for row in rows]
