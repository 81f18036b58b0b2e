"""What a result says about its task and its model."""

from bench.data import task_settings
from bench.data.task_settings import departures
from bench.data.tasks import Task
from bench.models.registry import is_built_in, model_departures
from bench.results.schema import ModelInfo, Series, TaskInfo
from bench.runner.jobs import Entry
from bench.settings import without_folders


def non_standard(entry: Entry) -> dict[str, object]:
    """Each setting that departs from a built-in task, a built-in model or the probe's protocol."""
    parts = {"task": departures(entry.task.name, entry.task.settings)}
    parts["model"] = model_departures(entry.model)
    parts["probe"] = entry.probe.departures() if entry.terms.protocol == "probe" else {}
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
        left_out=task.left_out,
        demonstration=dataset.demonstration,
        built_in=task_settings.is_built_in(task.name, settings),
        **settings.model_dump(include=task_settings.DESCRIPTIVE & set(TaskInfo.model_fields)) | credit,
    )


def model_info(entry: Entry, counted_parameters: int | None = None) -> ModelInfo:
    model, origin = entry.model, entry.model.origin
    own = {"name": entry.name, "protocol": entry.terms.protocol, "revision": entry.revision}
    info = ModelInfo(**model.describe() | own, built_in=is_built_in(model))
    info.parameter_count = info.parameter_count or counted_parameters
    if origin.step is not None or origin.lists_layers:
        layer = info.encoder.layer if info.encoder and origin.lists_layers else None
        info.series = Series(name=origin.table, step=origin.step, layer=layer)
    return info
