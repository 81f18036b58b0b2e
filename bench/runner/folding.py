"""Running a predictor on RNAs that belong to no task, as `bench fold` and `bench cost` do."""

from collections.abc import Sequence
from pathlib import Path

from bench.errors import Unavailable, UserError, located
from bench.models.base import Answer, Context, Model, NoPrediction, Predictor, Trainable
from bench.models.gate.meeting import Meeting
from bench.reading.options import MatrixOptions
from bench.runner.config.loader import load_models
from bench.runner.execution.job import obstacle
from bench.runner.execution.predicting import OnSeveralCores
from bench.structure import Prediction, Query, Rna
from bench.structure.pairs import NO_PAIRS


def why_it_cannot_fold(model: Model) -> str | None:
    terms = model.terms()
    if terms.imported_runs:
        return "it only reads predictions that were made elsewhere"
    if terms.learns_from in ("task", "probe") or terms.chooses_threshold:
        return "it has to be trained on a task first"
    return None if terms.gives_pairs else "it predicts no pairs"


def folding_models(names: Sequence[str], config: Path | None) -> dict[str, Model]:
    """Built-in models, or the config's, each of which can fold an RNA here."""
    models = load_models(config, names)
    for name, model in models.items():
        try:
            if reason := why_it_cannot_fold(model):
                raise Unavailable(reason)
            model.check_available()
        except Unavailable as error:
            raise UserError(f"{name} cannot fold your RNAs: {error}") from None
    return models


def fold_with(
    name: str, model: Model, queries: Sequence[Query], known: Sequence[Rna], context: Context
) -> list[Answer]:
    """An answer for each query, without its matrix. `known` are the RNAs that a copying model looks up."""
    assert isinstance(model, Predictor)
    asked = [query for query in queries if not obstacle(model, query)]
    rnas = [Rna(query.id, query.sequence, NO_PAIRS) for query in queries]
    meeting = Meeting(rnas, model if isinstance(model, MatrixOptions) else None, name)
    failed: dict[str, Answer] = {}
    with located(name):
        model.set_up(context)
        if isinstance(model, Trainable):
            model.fit(known, [], context)
        predictor = OnSeveralCores(model) if model.terms().splits_by_rna else model
        for query, answer in zip(asked, predictor.predict(asked, context), strict=True):
            if isinstance(answer, Prediction) and answer.pairs is not None:
                meeting.add(query.id, answer)
            else:
                failed[query.id] = answer if isinstance(answer, NoPrediction) else NoPrediction("it gave no pairs")
    meeting.check()
    answers = failed | meeting.predictions
    return [answers.get(query.id) or NoPrediction(obstacle(model, query) or "") for query in queries]
