"""`bench verify`: recompute a result's numbers from its counts, and its counts from the structures."""

import math
import operator
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import count, permutations, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from bench.cache import ArrayCache, program_key
from bench.data.splits import content_hash
from bench.errors import UserError
from bench.hashing import digest, digest_path
from bench.results import estimates
from bench.results.records import JobRecord, References, Structure, UnpairedScores, stored_predictions
from bench.results.schema import Result, metric_suffix
from bench.results.store import Store, load
from bench.scoring import summary
from bench.scoring.counts import COUNT_NAMES
from bench.scoring.measures import measure
from bench.scoring.metrics import Evidence, Metric, Unit
from bench.scoring.summary import Estimate, Scores
from bench.structure import Rna

TOLERANCE = 1e-9
TABLE_TOLERANCE = 2 * 10.0**-estimates.TABLE_DIGITS

Predicted = tuple[list[Structure | None], UnpairedScores]


def verify(path: Path) -> tuple[list[str], bool]:
    """What is wrong with a result file, and whether its structures were there to check."""
    try:
        result, store = load(path, Result), Store(path.parent.parent)
        problems = list(_in_the_file(result, path))
        references, runs = store.references_path(result.task), _runs_from_jobs(result, store)
        if predicted := store.predicted(result):
            if runs and runs[0] != (predicted.structure, predicted.unpaired):
                problems.append("its finished folds hold other structures than the ones that were scored")
            runs[:1] = [(predicted.structure, predicted.unpaired)]
        if not (references.is_file() and runs):
            return problems, False
        rnas, subset_hash = _reference_rnas(references, digest_path(references))
        if subset_hash != result.task.subset_hash:
            return [*problems, "the reference structures beside it are not those of its subset_hash"], True
        return list(dict.fromkeys([*problems, *_against_structures(result, rnas, runs)])), True
    except UserError as error:
        return [str(error).removeprefix(f"{path}: ")], False
    except (ValueError, IndexError) as error:
        return [f"the structures beside it do not fit it ({error})"], False


@lru_cache(maxsize=1)  # every result of a task asks for the same ones
def _reference_rnas(path: Path, _file_hash: str) -> tuple[list[Rna], str]:
    rnas = load(path, References).rnas()
    return rnas, content_hash(rnas)


def trusted(store: Store, tasks: Collection[str] | None = None) -> list[Result]:
    """The results of these tasks, or of all, once each is checked against its own counts and against the others.

    A file that has passed is not checked against its counts again until it changes.
    """
    paths = [path for path in store.result_paths() if tasks is None or path.parent.name in tasks]
    results = {path: load(path, Result) for path in paths}
    receipts = {path: digest([path.parts[-2:], digest_path(path)]) for path in paths}
    cache, key = ArrayCache("trusted"), digest([program_key(), str(store.root.absolute())])
    passed = set((cache.load(key) or {}).get("receipts", []))
    due = {path: result for path, result in results.items() if receipts[path] not in passed}
    wanted = {path: (one.scores(), *_stored_means(one)[one.headline_key]) for path, one in due.items()}
    headlines = summary.estimates(wanted)  # together, so that results on the same RNAs share one bootstrap
    for path, result in due.items():
        if problem := next(_in_the_file(result, path, headlines.get(path)), None):
            raise UserError(f"{path}: {problem}; restore the file, or delete it and run the model again")
    if due:
        cache.save(key, {"receipts": np.array([*passed.union(receipts.values())])})
    if copied := copies(results):
        path = min(copied)
        raise UserError(f"{path}: {copied[path]}; delete the copy, or run the model under its new name")
    # Where the ids behind one result's numbers are not here, the others must go by numbers too.
    numbered = {(result.task.name, result.task.subset_hash) for result in results.values() if result.task.numbered}
    for path, result in results.items():
        if (result.task.name, result.task.subset_hash) in numbered:
            result.task.publish_structures = False
            results[path] = store.without_private_ids(result)
    return list(results.values())


def copies(results: dict[Path, Result]) -> dict[Path, str]:
    """The results that claim another's jobs, and have none stored under their own name."""
    claiming = defaultdict(list)
    for path, result in results.items():
        claiming[path.parent, tuple(result.provenance.jobs)].append(path)
    return {
        path: f"it is the same run as {other}, under another name"
        for (folder, jobs), paths in claiming.items()
        for path, other in permutations(paths, 2)
        if not all(Store(folder.parent).job_paths(folder.name, path.stem, key) for key in jobs)
    }


def _differences(name: str, stored: Any, computed: Any, tolerance: float = TOLERANCE) -> Iterator[str]:
    if stored == computed:
        return
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in stored | computed:
            yield from _differences(f"{name}.{key}", stored.get(key), computed.get(key), tolerance)
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        for index, (one, other) in enumerate(zip(stored, computed, strict=True)):
            yield from _differences(f"{name}[{index}]", one, other, tolerance)
    elif not (type(stored) is type(computed) is float and math.isclose(stored, computed, abs_tol=tolerance)):
        yield f"{name} is {str(stored)[:60]} but recomputes to {str(computed)[:60]}"


def _impossible(known: Evidence) -> np.ndarray:
    counts = dict.fromkeys(COUNT_NAMES, np.zeros_like(known["length"])) | known
    limits = [
        (counts["correct"] + counts["slipped_predicted"] + known.get("compatible", 0), counts["predicted"]),
        (counts["correct"] + counts["slipped_reference"], counts["reference"]),
        (counts["noncanonical_correct"], np.minimum(counts["noncanonical"], counts["correct"])),
        (counts["knotted_correct"], np.minimum(counts["knotted"], counts["correct"])),
        (np.maximum(counts["noncanonical"], counts["knotted"]), counts["reference"]),
        (np.maximum(counts["predicted"], counts["reference"]), counts["length"] * (counts["length"] - 1) // 2),
        (counts["predicted"] * (1 - counts["answered"]), 0),
    ]
    parts = {name: name.removesuffix("_found") for name in known if name.endswith("_found")}
    parts |= {"crossing_correct": "knotted_correct", "knotted_predicted": "predicted", "scored_bases": "length"}
    limits += [(known[part], known[whole]) for part, whole in parts.items() if part in known]
    limits += [(0, column) for column in known.values() if column.dtype.kind == "i"]
    return np.flatnonzero(np.any([value > limit for value, limit in limits], axis=0))


def _in_the_file(result: Result, path: Path, headline: Estimate | None = None) -> Iterator[str]:
    """Its numbers against its counts. Given its recomputed `headline`, it checks no other interval: they are slow."""
    if (result.task.name, result.model.name) != (path.absolute().parent.name, path.stem):
        yield f"it belongs at {result.task.name}/{result.model.name}.json"
    ids, scores = result.rnas.id, result.scores()
    for run in result.every_run():
        if len(impossible := _impossible(run)):
            yield f"the counts of {ids[impossible[0]]!r} are impossible"
            return
    if not all(map(operator.lt, ids, ids[1:])):
        yield "its RNAs are repeated or out of order"
    yield from _against_metrics(result, headline)
    for column, again in estimates.family_scores(scores).items():
        yield from _differences(f"families.{column}", getattr(result.families, column), again, TABLE_TOLERANCE)
    yield from _differences("coverage.total", result.coverage.total, len(ids))
    yield from _differences("coverage.predicted", result.coverage.predicted, int(scores.answered.sum()))
    yield from _differences("coverage.reasons", sum(result.coverage.reasons.values()), int((~scores.answered).sum()))
    yield from _differences("partial", result.partial, bool(result.missing_folds) or len(ids) != result.task.size)
    for name in ("reference", "predicted", "correct"):
        total = sum(getattr(band, name) for band in result.distances)
        again = sum(int(np.sum(run.get(name, 0))) for run in scores.runs)
        yield from _differences(f"the total of distances.{name}", total, again)
    yield from _against_seeds(result, result.every_run())


def _stored_means(result: Result) -> dict[str, tuple[Metric, Unit]]:
    """What each key of its `metrics` is a mean of."""
    return {key + metric_suffix(result.model.protocol): mean for key, mean in result.scores().stored_means().items()}


def _against_metrics(result: Result, headline: Estimate | None) -> Iterator[str]:
    scores, suffix, means = result.scores(), metric_suffix(result.model.protocol), _stored_means(result)
    whole = {result.headline_key: headline} if headline else {key + suffix: it for key, it in scores.summary().items()}
    for name in result.metrics.keys() - means.keys():
        yield f"metrics.{name} is no metric of this result"
    for name, (metric, unit) in means.items():
        if (stored := result.metrics.get(name)) and name in whole:
            yield from _differences(f"metrics.{name}", vars(stored), vars(whole[name]))
        elif stored or metric.required:
            yield from _differences(f"metrics.{name}.value", stored and stored.value, scores.mean(metric, unit))


def _against_seeds(result: Result, runs: list[Evidence]) -> Iterator[str]:
    """`runs` are the measures of its first training runs. The headline of any other is taken as it is stated."""
    if seeds := result.seeds:
        values = estimates.run_headlines(Scores(runs, result.family_names()), result.task) + seeds.values[len(runs) :]
        again = estimates.seeds(values, result.headline_key, averaged=result.run_count > 1)
        yield from _differences("seeds", dict(seeds), dict(again))


def _runs_from_jobs(result: Result, store: Store) -> list[Predicted]:
    """The predictions of each of its runs, up to the first whose finished jobs are not all here."""
    runs, keys = [], result.provenance.jobs
    for next_seed in count(1):
        jobs = [job for key in keys if (job := store.job(result.task.name, result.model.name, key))]
        # A copy's pairs follow from the training RNAs, which are not here.
        if not jobs or len(jobs) < len(keys) or any(job.copied_from for job in jobs):
            break
        runs.append(jobs)
        keys = [digest(job.inputs | {"seed": str(next_seed)}) for job in jobs]
    wanted = len(result.seeds.values) if result.seeds else 1
    if len(runs) > wanted:  # seeds that gave the same predictions were counted as one run
        runs = list({digest([[job.structures, job.unpaired, job.values] for job in run]): run for run in runs}.values())
    return [_in_order(result, jobs) for jobs in runs[:wanted]]


def _in_order(result: Result, records: list[JobRecord]) -> Predicted:
    """One run's predictions, from its folds, in the order of the result's RNAs."""
    if len(records) == 1 or not result.rnas.fold:
        return records[0].structures, records[0].unpaired
    waiting = {record.fold: zip_longest(record.structures, record.unpaired) for record in records}
    rows = [next(waiting.get(result.task.folds[fold], iter(())), (None, None)) for fold in result.rnas.fold]
    return [row[0] for row in rows], [row[1] for row in rows] if any(row[1] for row in rows) else []


def _against_structures(result: Result, rnas: list[Rna], stored: list[Predicted]) -> Iterator[str]:
    """`stored` has the predictions of its first runs."""
    scored = set(result.rnas.id)
    rnas, runs = [rna for rna in rnas if rna.id in scored], [stored_predictions(*predicted) for predicted in stored]
    if any(not len(rnas) == len(predictions) == len(scored) for predictions in runs):
        yield "its RNAs are not those of the structures beside it"
        return
    measured = [Evidence(measure(rnas, predictions)) for predictions in runs]
    for columns, again in zip(result.every_run(), measured, strict=False):
        for name in filter(again.__contains__, columns):
            for at in np.flatnonzero(~np.isclose(columns[name], again[name], rtol=TOLERANCE, atol=TOLERANCE))[:1]:
                yield f"{name} of {rnas[at].id!r} is {columns[name][at]} but recomputes to {again[name][at]}"
    if not result.runs:
        yield from _against_seeds(result, [*result.every_run(), *measured[1:]])
    if len(counted := runs[: result.run_count]) == result.run_count:
        several = estimates.coverage(counted, {}).several_partners
        yield from _differences("coverage.several_partners", result.coverage.several_partners, several)
        bands = [list(map(dict, one)) for one in (result.distances, estimates.distance_bands(rnas, counted))]
        yield from _differences("distances", bands[0], bands[1], TABLE_TOLERANCE)
