"""What a result says about its task and its model."""

from bench.data import task_settings
from bench.data.task_settings import departures
from bench.data.tasks import Task
from bench.models.base import DESCRIPTIVE
from bench.models.registry import is_built_in, model_departures
from bench.results.schema import (
    Encoder,
    ModelInfo,
    TaskInfo,
    TrainingSet,
)
from bench.runner.plan import Entry
from bench.settings import without_folders


def training_set(entry: Entry) -> TrainingSet | None:
    if entry.model.looks_up:
        return "pool"
    if entry.model.protocol == "predictor":
        return "task" if entry.trains else None
    if entry.model.protocol == "published":
        return "pool" if entry.model.public_settings().get("supervised") else None
    return "probe"


def non_standard(entry: Entry) -> dict[str, object]:
    """Each setting that departs from a built-in task, a built-in model or the probe's protocol."""
    parts = {"task": departures(entry.task.name, entry.task.settings)}
    parts["model"] = model_departures(entry.name, entry.model)
    parts["probe"] = entry.probe.departures() if entry.model.protocol == "probe" else {}
    return {f"{part}.{key}": value for part, changes in parts.items() for key, value in changes.items()}


def task_info(task: Task) -> TaskInfo:
    settings, dataset = task.settings, task.dataset
    credit = {"credit": settings.credit or dataset.credit, "licence": settings.licence or dataset.licence}
    return TaskInfo(
        name=task.name,
        dataset=dataset.name,
        split=task.split,
        truth=task.truth,
        headline=task.headline,
        size=len(task.test),
        folds=[fold.name for fold in task.folds],
        subset_hash=task.subset_hash,
        folds_hash=task.folds_hash,
        data_revision=without_folders(dataset.revision),
        settings=without_folders(settings.changed(exclude=task_settings.DESCRIPTIVE) | {"seed": settings.seed}),
        found_in=without_folders(list(dataset.found_in)),
        inputs=sorted(task.inputs),
        demonstration=dataset.demonstration,
        built_in=task_settings.is_built_in(task.name, settings),
        **settings.model_dump(include=task_settings.DESCRIPTIVE & set(TaskInfo.model_fields)) | credit,
    )


def model_info(entry: Entry) -> ModelInfo:
    model = entry.model
    return ModelInfo(
        name=entry.name,
        protocol=model.protocol,
        built_in=is_built_in(entry.name, model),
        settings=model.public_settings(),
        revision=entry.revision,
        encoder=Encoder(**encoder) if (encoder := model.encoder_info()) else None,
        **model.model_dump(include={"kind", "inputs"} | (DESCRIPTIVE & set(ModelInfo.model_fields))),
    )
