"""Kinds of model by name, imported only when used, and the built-in models made from them."""

import re
import sys
import tomllib
from functools import cache
from glob import glob
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from pathlib import Path
from typing import Any

from bench.errors import UserError, check_known, failing, unknown
from bench.hashing import digest, digest_named, texts_in
from bench.models.base import DESCRIPTIVE, Model, Origin
from bench.settings import parse_settings

ENTRY_POINT_GROUP = "bench.models"
KINDS = {
    "command": "bench.models.programs.command:Command",
    "contrafold": "bench.models.programs.classic:Contrafold",
    "copy": "bench.models.baselines.copying:Copying",
    "embeddings": "bench.models.imported.embeddings:Embeddings",
    "eternafold": "bench.models.programs.classic:Eternafold",
    "huggingface": "bench.models.encoders.huggingface:HuggingFace",
    "linearfold": "bench.models.programs.classic:Linearfold",
    "one-hot": "bench.models.baselines.one_hot:OneHot",
    "predictions": "bench.models.imported.predictions:Predictions",
    "published": "bench.models.imported.published:Published",
    "python": "bench.models.python.objects:Python",
    "random-transformer": "bench.models.encoders.random_transformer:RandomTransformer",
    "rnafold": "bench.models.baselines.vienna:Rnafold",
    "rnastructure": "bench.models.programs.classic:Rnastructure",
    "shadow-cnn": "bench.models.shadow_cnn.model:ShadowCnn",
    "unpaired-adenines": "bench.models.baselines.adenines:UnpairedAdenines",
    "vienna-features": "bench.models.baselines.vienna:ViennaFeatures",
}


def _plug_ins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP) if point.name not in KINDS}


def kinds() -> dict[str, str]:
    return {name: point.value for name, point in _plug_ins().items()} | KINDS


@cache
def built_in_models() -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = {}
    for file in sorted(files("bench.models").joinpath("built_in").iterdir(), key=lambda file: file.name):
        tables |= tomllib.loads(file.read_text(encoding="utf-8"))
    # A table that `extends` another has that one's keys too.
    return {name: tables.get(table.pop("extends", ""), {}) | table for name, table in tables.items()}


def make_models(name: str, table: dict[str, Any], folder: Path | None = None) -> dict[str, Model]:
    """The models for one [models.NAME] table. Under a built-in name, its keys override the built-in's."""
    built_in = _built_in_table(name, table.get("command"))
    if built_in and table.get("kind", built_in["kind"]) == built_in["kind"]:
        table = built_in | table
    elif "kind" not in table and name in kinds():
        table = {"kind": name} | table
    elif "kind" not in table and name in built_in_models():
        raise UserError(f'with a command of its own, {name!r} is not the built-in model: add kind = "command"')
    elif "kind" not in table:
        hint = " (a model of your own needs a kind)" if table else ""
        raise UserError(unknown("model", name, built_in_models()) + hint)
    kind = str(table["kind"])
    if kind not in KINDS:
        check_known("kind", [kind], kinds())
    where = KINDS.get(kind) or kinds()[kind]
    with failing(f"the plug-in for kind {kind!r} cannot be loaded", ImportError, AttributeError):
        target = EntryPoint(kind, where, ENTRY_POINT_GROUP).load()
    if not (isinstance(target, type) and issubclass(target, Model)):
        revision = f"{_plug_in_version(kind)} {table.get('revision', '')}".strip()
        return make_models(name, table | {"kind": "python", "object": where, "revision": revision}, folder)
    if "checkpoints" not in table:
        return variants_of(parse_settings(target, table, folder), name)
    if not target.checkpoint_key or target.checkpoint_key in table:
        place = f"each match is its `{target.checkpoint_key}`, so remove that key"
        raise UserError(f"checkpoints: {place if target.checkpoint_key else f'a model of kind {kind!r} has none'}")
    models: dict[str, Model] = {}
    for step, match in _checkpoints(table["checkpoints"], folder).items():
        own = {key: value for key, value in table.items() if key != "checkpoints"} | {target.checkpoint_key: match}
        own |= {"title": f"{table['title']}, step {step:,}"} if table.get("title") else {}
        models |= variants_of(parse_settings(target, own, folder), name, step)
    return models


def variants_of(model: Model, table: str, step: int | None = None) -> dict[str, Model]:
    """By name, the models that a table stands for at one checkpoint, each knowing where it comes from."""
    variants = model.variants(table if step is None else f"{table}-step{step}")
    for variant in variants.values():
        variant._origin = Origin(table, step, lists_layers=isinstance(getattr(model, "layer", None), list | str))
    return variants


def _checkpoints(pattern: object, folder: Path | None) -> dict[int, str]:
    """The matches in order of step, which is the last number in the name that the last wildcard matched."""
    if not isinstance(pattern, str):
        raise UserError(f'checkpoints = {pattern!r}: expected one glob, such as "run/step-*"')
    parts = Path(pattern).parts
    place = max((index for index, part in enumerate(parts) if re.search(r"[*?[]", part)), default=len(parts) - 1)
    found: dict[int, str] = {}
    for match in sorted(glob(str(Path(pattern).expanduser()), root_dir=folder)):
        name = re.sub(r"(\.hdf5|\.[A-Za-z]\w{0,2})+$", "", Path(match).parts[place - len(parts)])  # .h5 is no step
        if not (numbers := re.findall(r"\d+", name)):
            raise UserError(f"checkpoints: {match} has no number in its name to give its step; narrow the glob")
        if (other := found.setdefault(int(numbers[-1]), match)) != match:
            raise UserError(f"checkpoints: {other} and {match} are both step {int(numbers[-1])}; narrow the glob")
    if not found:
        raise UserError(f"checkpoints: nothing matches {pattern!r}")
    return dict(sorted(found.items()))


def check_twin(table: dict[str, Any], tables: dict[str, dict[str, Any]]) -> None:
    """Refuse a `twin_of` that would pair with none of a config's `tables`."""
    if isinstance(name := table.get("twin_of"), str):
        check_known("twin_of", [name], tables)
        other, readout = tables[name], table.get("readout", "probe")
        is_python = other.get("kind", name) in {"python", *_plug_ins()}
        if not is_python or "twin_of" in other or other.get("readout", "probe") != readout:
            raise UserError(f"twin_of = {name!r} must name a trained Python model with readout = {readout!r}")


def is_built_in(model: Model) -> bool:
    """Whether it is the built-in model of its table's name, perhaps with some keys changed."""
    return _built_in_table(model.origin.table, getattr(model, "command", [])).get("kind") == model.kind


def _built_in_table(name: str, command: object) -> dict[str, Any]:
    """Users name their models after programs too. One that runs in another way owes nothing to our table."""
    table = built_in_models().get(name, {})
    runs_otherwise = "command" in table and command not in (None, table["command"])
    return {} if runs_otherwise else table


def revision_of(model: Model) -> str:
    """Its fingerprint. A plug-in's also has its version, its source file, and the files that its settings name."""
    module = type(model).__module__
    if module.startswith("bench."):
        return model.fingerprint()
    names = [getattr(sys.modules[module], "__file__", None) or ""]
    if type(model).fingerprint is Model.fingerprint:  # or else it speaks for its files itself
        names += texts_in([value for key, value in model if key not in DESCRIPTIVE | model.unkeyed | {"kind"}])
    files = f"files {digest(digest_named(names, Path.cwd()))}"
    return " ".join(filter(None, (_plug_in_version(model.kind), model.fingerprint(), files)))


def _plug_in_version(kind: str) -> str:
    point = _plug_ins().get(kind)
    return f"{point.dist.name} {point.dist.version}" if point and point.dist else ""


def model_departures(model: Model) -> dict[str, Any]:
    """Besides a kind's own departures, whatever makes a model differ from the built-in whose name it has."""
    if not is_built_in(model):
        return model.departures()
    usual = next(iter(make_models(model.origin.table, {}).values()))
    standard, own = (one.identity() | {"too_slow_above": one.too_slow_above} for one in (usual, model))
    changed = {key for key in standard | own if standard.get(key) != own.get(key)}
    if model.origin.lists_layers or usual.origin.lists_layers:  # each result says which layer it is
        changed.discard("layer")
    return model.departures() | {key: value for key, value in model.describe()["settings"].items() if key in changed}
