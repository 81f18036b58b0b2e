"""The page of definitions, caveats and credits. It speaks only of the tasks and models that the site shows."""

from collections import defaultdict
from collections.abc import Iterable

from bench.report.writer import Writer
from bench.scoring.metrics import METRICS


def credits(owed: Iterable[tuple[str, str, str]]) -> dict[str, list[str]]:
    """From (name, source, licence): each credit once, with the names that owe it."""
    found = defaultdict(list)
    for name, source, licence in dict.fromkeys(owed):
        sentences = filter(None, [source, licence and f"Licence: {licence}"])
        if credit := " ".join(f"{sentence.rstrip('.')}." for sentence in sentences):
            found[credit].append(name)
    return found


def write(site: Writer) -> None:
    tasks = [(board.name, board.task.credit, board.task.licence) for board in site.boards]
    models = [result.model for board in site.boards for result in board.listed]
    site.page(
        "methods.html",
        "methods.html",
        metrics=METRICS,
        credits=credits(tasks + sorted((model.name, model.citation, model.licence) for model in models)),
        has_probe=any(model.protocol == "probe" for model in models),
        has_rfam=any(board.widest.families.types for board in site.boards),
    )
