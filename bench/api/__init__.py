"""The Python API."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench.api.diagrams import arc_diagram as arc_diagram
from bench.api.scoring import score as score
from bench.api.tasks import load_task as load_task
from bench.api.tasks import sources_in
from bench.errors import UserError as UserError
from bench.reading.reader import read as read
from bench.results import reference
from bench.results.schema import Result
from bench.results.store import Store
from bench.structure import Prediction as Prediction
from bench.structure import Rna as Rna

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    model: Any,
    task: str = "starter",
    *,
    name: str,
    results: str | Path = "results",
    data_dir: str | Path | None = None,
    config: str | Path | None = None,
    seeds: int = 1,
    **settings: Any,
) -> Result:
    """Score a live object, or the predictions at a path, on a task in this process. Store the result under `name`.

    A list of paths is several training runs. `config` is ./bench.toml by default. `settings` are the keys of a
    `python` model, or for paths those of a `predictions` model, and override the config's [models.NAME].
    """
    from rich.console import Console

    from bench.runner.evaluation import Evaluation

    console = Console(stderr=True, markup=False, highlight=False)
    run = Evaluation(task, Path(config) if config else None, sources_in(data_dir), Store(Path(results)), console)
    paths = model if isinstance(model, list | tuple) else [model]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        return run.score_files(name, list(map(Path, paths)), settings)
    return run.score_object(name, model, settings, seeds)


def compare(
    task: str,
    model: str,
    *others: str,
    results: str | Path = "results",
    scoring: str | None = None,
    mean: str | None = None,
    with_reference: bool = False,
    without_leaked: bool = False,
) -> list[dict[str, Any]]:
    """The comparisons that `bench compare --json` prints: `model` against each of `others`, or against all."""
    from bench.analysis.contest import named_contest
    from bench.wording.verdicts import comparison_records

    store = Store(Path(results))
    contest = named_contest(store, task, model, others, scoring=scoring, mean=mean, reference=with_reference)
    return comparison_records(contest.without_leaked() if without_leaked else contest)


def table(
    task: str | Sequence[str] = (),
    model: str | Sequence[str] = (),
    *,
    results: str | Path = "results",
    scoring: str | None = None,
    mean: str | None = None,
    metric: str | None = None,
    by: str | None = None,
    with_reference: bool = False,
) -> "pd.DataFrame":
    """What `bench table --format csv` prints. `task` and `model` are one name or several, and all by default."""
    from bench.tables.paper import chosen_table

    tasks, models = ([names] if isinstance(names, str) else names for names in (task, model))
    store = Store(Path(results))
    return chosen_table(
        store, tasks, models, scoring=scoring, mean=mean, metric=metric, by=by, with_reference=with_reference
    ).data_frame()


def load_results(results: str | Path = "results", *, with_reference: bool = False) -> list[Result]:
    """The results in a folder and, `with_reference`, those that come with bench."""
    own = Store(Path(results)).results()
    return reference.with_reference(own) if with_reference else own


def build_site(
    results: str | Path = "results",
    out: str | Path = "site",
    *,
    with_reference: bool = False,
    config: str | Path | None = None,
) -> Path:
    """Render the site, less what the config keeps private, and return the path of its first page."""
    from bench.api.publishing import Privacy
    from bench.report.site import build

    store = Store(Path(results))
    privacy = Privacy.read(store, Path(config) if config else None)
    return build(store, Path(out), with_reference=with_reference, restrict=privacy.enforce)
