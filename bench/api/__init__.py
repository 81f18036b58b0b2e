"""The Python API. Each function imports its work only when it is called."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from bench.results.schema import Result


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
) -> "Result":
    """Score a model on a task, in this process, and store the result.

    Parameters
    ----------
    model : object, path or list of paths
        A function, or an object with `predict`, `embed` or `logits`. It runs on every call, unless you pass a
        `revision` that `name` already has a result with. Or the path of predictions, one for each training run.
    task : str
        A built-in task, or one in the config.
    name : str
        The result is stored as ``results/TASK/NAME.json``, in place of any earlier one.
    results, data_dir, config : path
        The results folder; a folder that is searched before anything is downloaded; by default ./bench.toml.
    seeds : int
        How many times to train a model that trains.
    **settings
        The keys of a `python` model, or for paths of a `predictions` model. They override the config's [models.NAME].

    Returns
    -------
    Result
        With `headline()`, `metrics`, `coverage` and `frame()`. Of several layers all are stored, and the last returned.

    Examples
    --------
    >>> result = evaluate(lambda sequence: [(0, len(sequence) - 1)], "starter", name="ends")  # doctest: +SKIP
    >>> result.headline().value  # doctest: +SKIP
    """
    from rich.console import Console

    from bench.api.tasks import sources_in
    from bench.results.store import Store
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
    """Test whether one model's lead over others on a task is real, as `bench compare --json` does.

    Parameters
    ----------
    task, model : str
        The names of a stored result.
    *others : str
        The models to set it against; by default, all. The p values are corrected over just these.
    results : path
        The results folder.
    scoring : {"exact", "slip"}, optional
        Whether a pair that is one base off counts.
    mean : {"rna", "family"}, optional
        Over RNAs or over families; by default, the task's own.
    with_reference : bool
        Add the results that come with bench.
    without_leaked : bool
        Leave out the test RNAs that any of the models' training gives away.

    Returns
    -------
    list of dict
        One for each comparison, with the difference, its interval, its p value and the verdict in words.

    Examples
    --------
    >>> (comparison,) = compare("starter", "rnafold-mea", "rnafold")  # doctest: +SKIP
    """
    from bench.analysis.contest import named_contest
    from bench.results.store import Store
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
    cost: bool = False,
    with_reference: bool = False,
) -> "pd.DataFrame":
    """The table that `bench table --format csv` prints.

    Parameters
    ----------
    task, model : str or list of str
        By default, all. One task gives its leaderboard, and several give a column each.
    results : path
        The results folder.
    scoring, mean : str, optional
        As for `compare`.
    metric : str, optional
        Any metric's name, in place of the headline.
    by : str, optional
        Break one task's scores down, by "family", "length", "step", "layer" and so on.
    cost : bool
        Add each model's time and memory.
    with_reference : bool
        Add the results that come with bench.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> table("starter", by="family")  # doctest: +SKIP
    """
    from bench.results.store import Store
    from bench.tables.paper import chosen_table

    tasks, models = ([names] if isinstance(names, str) else names for names in (task, model))
    choices: dict[str, Any] = {"scoring": scoring, "mean": mean, "metric": metric, "by": by, "cost": cost}
    return chosen_table(Store(Path(results)), tasks, models, with_reference=with_reference, **choices).data_frame()


def load_results(results: str | Path = "results", *, with_reference: bool = False) -> "list[Result]":
    """Read the stored results, of any released format.

    Parameters
    ----------
    results : path
        The results folder.
    with_reference : bool
        Add the results that come with bench.

    Returns
    -------
    list of Result
        Each has the keys of its file as attributes, `headline()`, and `frame()` with a row for each RNA.

    Examples
    --------
    >>> {one.model.name: one.headline().value for one in load_results()}  # doctest: +SKIP
    """
    from bench.results import reference
    from bench.results.store import Store

    own = Store(Path(results)).results()
    return reference.with_reference(own) if with_reference else own


def build_site(
    results: str | Path = "results",
    out: str | Path = "site",
    *,
    with_reference: bool = False,
    config: str | Path | None = None,
) -> Path:
    """Build the site from the stored results, which it only reads.

    Parameters
    ----------
    results, out : path
        The results folder, and the folder for the site, in which an earlier site is replaced.
    with_reference : bool
        Add the results that come with bench.
    config : path
        It says what is private; by default ./bench.toml.

    Returns
    -------
    pathlib.Path
        The site's first page.

    Examples
    --------
    >>> build_site(with_reference=True)  # doctest: +SKIP
    """
    from bench.api.publishing import Privacy
    from bench.report.site import build
    from bench.results.store import Store

    store = Store(Path(results))
    privacy = Privacy(store, Path(config) if config else None)
    return build(store, Path(out), with_reference=with_reference, restrict=privacy.enforce)
