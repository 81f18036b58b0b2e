"""bench init, list and export"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from bench.atomic import write_atomically
from bench.cli.options import ConfigFile, DataDir, TaskName
from bench.cli.output import print_table
from bench.errors import UserError, unknown

if TYPE_CHECKING:
    from bench.data.tasks import Task

_SCAFFOLD = Path(__file__).with_name("scaffold")


def named_task(name: str, config: Path | None, data_dir: Path | None) -> "Task":
    from bench.data.sources import Sources
    from bench.data.tasks import load_task
    from bench.runner.config import load_config

    return load_task(name, load_config(config, tasks=[name], models=None).tasks[name], Sources(data_dir))


def init(
    pages: Annotated[bool, Option("--pages", help="Also write a GitHub Pages workflow.")] = False,
    install_from: Annotated[
        str | None, Option(metavar="REQUIREMENT", help="Where the workflow installs bench from, e.g. git+https://...")
    ] = None,
) -> None:
    """Write a commented bench.toml that runs as it is."""
    files = {Path("bench.toml"): (_SCAFFOLD / "bench.toml").read_text()}
    if pages:
        workflow = (_SCAFFOLD / "pages.yml").read_text()
        files[Path(".github/workflows/pages.yml")] = workflow.replace("@SOURCE@", _source(install_from))
    if all(path.exists() for path in files):
        raise UserError(f"{' and '.join(map(str, files))}: already there, and never overwritten")
    for path, text in files.items():
        if path.exists():
            echo(f"Kept {path}")
        else:
            write_atomically(path, text.encode())
            echo(f"Wrote {path}")
    if pages and not _source(install_from):
        echo("Set BENCH_SOURCE in the workflow to the git URL of bench.")
    echo("Next: bench run-all && bench build-site")


def _source(given: str | None) -> str:
    """The workflow has to install bench by URL: the name on PyPI is another project's."""
    import json
    from importlib.metadata import distribution

    origin = json.loads(distribution("bench").read_text("direct_url.json") or "{}")
    if not given and "vcs_info" in origin and origin["url"].startswith("https://"):
        given = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return json.dumps(given or "")[1:-1]


def list_built_ins() -> None:
    """List the built-in suites, tasks and models."""
    from bench.data.task_settings import BUILT_IN_TASKS
    from bench.models.registry import built_in_models, kinds
    from bench.runner.suites import suites

    print_table(["suite", ""], [(name, description) for name, (description, _) in suites().items()])
    echo()
    print_table(["task", ""], [(name, table["description"]) for name, table in BUILT_IN_TASKS.items()])
    echo()
    print_table(
        ["model", "kind", ""], [(name, one["kind"], one["description"]) for name, one in built_in_models().items()]
    )
    echo(f"\nKinds for your own models: {', '.join(sorted(kinds()))}")


def export(
    task: TaskName,
    out: Annotated[Path | None, Option("--out", "-o", help="A file to write; standard output by default.")] = None,
    part: Annotated[str, Option(help="all (to embed), test (to fold) or train.")] = "all",
    config: ConfigFile = None,
    data_dir: DataDir = None,
) -> None:
    """Write a task's sequences as FASTA, to embed or fold elsewhere."""
    from bench.structure.writers import fasta

    if part not in (parts := ("all", "test", "train")):
        raise UserError(unknown("part", part, parts))
    loaded = named_task(task, config, data_dir)
    train = [rna for fold in loaded.folds for rna in fold.train]
    if loaded.settings.validation == "given":
        train += loaded.training(loaded.folds[0], probe=False)[1]
    rnas = {rna.id: rna.query() for rna in {"all": loaded.test + train, "test": loaded.test, "train": train}[part]}
    if out is None:
        echo(fasta(rnas.values()), nl=False)
    else:
        write_atomically(out, fasta(rnas.values()).encode())
        echo(f"Wrote {len(rnas):,} sequences to {out}")
