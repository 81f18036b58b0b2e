"""bench export"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from typer import Option, echo

from bench.atomic import write_new
from bench.cli.options import ConfigFile, DataDir, TaskName
from bench.errors import UserError, check_known

if TYPE_CHECKING:
    from bench.data.tasks import Task

PARTS = ("all", "test", "train")


def command(
    task: TaskName,
    out: Annotated[Path | None, Option("--out", "-o", help="A file to write; standard output by default.")] = None,
    part: Annotated[str, Option(help="all (to embed), test (to fold) or train.")] = "all",
    folds: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write each fold's training and test files here instead.")
    ] = None,
    inputs: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write each test RNA's reactivities and alignment here instead.")
    ] = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
) -> None:
    """Write a task's sequences as FASTA, or its folds or further inputs, to embed, fold or train elsewhere."""
    from bench.api.tasks import named_tasks
    from bench.structure.writers import fasta

    check_known("part", [part], PARTS)
    if (folds or inputs) and (out or part != "all"):
        raise UserError("--folds and --inputs write folders of their own, so leave out --out and --part")
    tasks = named_tasks(task, config, data_dir)
    if inputs:
        write_new(files := _input_files(tasks[0], inputs))
        echo(f"Wrote {len(files):,} files below {inputs}, in a folder for each input: {', '.join(tasks[0].inputs)}.")
    if folds:
        write_new({path: text for one in tasks for path, text in _fold_files(one, folds / one.name).items()})
        for one in tasks:
            groups = ", and groups.csv," if one.split == "similarity" else ""
            echo(f"Wrote train.csv, validation.csv and test.fa for each fold of {one.name}{groups} below {folds}.")
            then = f"bench evaluate PREDICTIONS --task {one.name} --name NAME --trained-on {shlex.quote(str(folds))}"
            echo(f"Train once for each fold, then: {then}")
    if folds or inputs:
        return
    test, train = tasks[0].test, [rna for fold in tasks[0].folds for rna in fold.train]
    queries = {rna.id: rna.query() for rna in {"all": test + train, "test": test, "train": train}[part]}
    if out is None:
        echo(fasta(queries.values()), nl=False)
    else:
        write_new({out: fasta(queries.values())})
        echo(f"Wrote {len(queries):,} sequences to {out}")


def _input_files(task: "Task", folder: Path) -> dict[Path, str]:
    """As a command is given them, so with no truth. A character that a file's name cannot hold is written as %XX."""
    from bench.data.inputs import EXTENSIONS, input_text

    if not task.inputs:
        raise UserError(f"task {task.name!r} offers no input but the sequences, which `--part test` writes")
    return {
        folder / name / (quote(rna.id, safe="") + EXTENSIONS[name]): input_text(name, task.query(rna, [name]))
        for name, by_id in task.inputs.items()
        for rna in task.test
        if rna.id in by_id
    }


def _fold_files(task: "Task", folder: Path) -> dict[Path, str]:
    """What a model that trains here would get: no test RNA comes with its truth."""
    from bench.api.tasks import training_folds
    from bench.hashing import slug
    from bench.structure.writers import fasta, rows_as_csv, table

    if not all(fold.train for fold in task.folds):
        raise UserError(f"task {task.name!r} has no training RNAs; `--part test` writes its sequences")
    files = {}
    for fold in training_folds(task):
        inside = folder / slug(fold.name)
        files[inside / "train.csv"] = table(fold.train)
        files[inside / "validation.csv"] = table(fold.validation)
        files[inside / "test.fa"] = fasta(rna.query() for rna in fold.test)
    if task.split == "similarity":
        groups = sorted((rna.id, rna.family, fold.name) for fold in task.folds for rna in fold.test)
        files[folder / "groups.csv"] = rows_as_csv([("id", "group", "fold"), *groups])
    return files
