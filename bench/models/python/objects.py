"""A Python object as a model: one that embeds, one that predicts, one that gives logits, or a function."""

import copy
import hashlib
import inspect
import json
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from bench.blocks import in_blocks
from bench.cache import remembered_text
from bench.errors import UserError, failing, located
from bench.hashing import digest, digest_named, texts_in
from bench.models.adapters.serve_object import METHODS, Held, found_at, methods_of, weights_of
from bench.models.base import Answer, Context, Fit, Model, Terms
from bench.models.encoders.cost import Workload
from bench.models.encoders.dependency import Mapped
from bench.models.encoders.hardware import Batches, choose_device
from bench.models.encoders.language_model import LanguageModel, Layered, check_layer
from bench.models.gate.values import answer_from
from bench.models.imported.embeddings import rows_of_bases
from bench.models.programs.installed import PROGRAMS, Installed
from bench.models.python.remote import RemoteObject, methods_in_source, module_file
from bench.reading.options import MatrixOptions, stated
from bench.settings import parse_settings
from bench.structure import Query, Rna

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")

_CELLS_SORTED_AT_ONCE = 2**24  # answers wait until they are back in order, and each may be an L x L matrix
_EXAMPLE = Query("an example", "GGGAAAUCCCAGCUACGUAGCUGA")
_UNTRAINED = "An untrained control: the architecture of {}, with random weights."


class Python(Installed, LanguageModel, MatrixOptions):
    object: str = Field(pattern=r"^[\w.]+:[\w.<>]+$")  # "module:name" of a class, an instance or a function
    options: dict[str, Any] = Field(default_factory=dict)  # the arguments of the class
    # Which of its methods to use, if it both embeds and predicts, or if bench cannot see them in another environment.
    methods: list[Literal["embed", "fit", "predict"]] | None = None
    device: str | None = None  # where its PyTorch modules are moved: "auto", or a device such as "cuda"
    twin_of: str | None = None  # says that this object has random weights, and the architecture of the model so named

    _given: Any = PrivateAttr(None)  # an object handed to the Python API
    _given_as: str = PrivateAttr("")  # the name that it was handed over under
    _results: Path | None = PrivateAttr(None)  # and the folder of its results
    _held: Held | RemoteObject | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _with_what_follows(cls, table: dict[str, Any]) -> dict[str, Any]:
        if twin_of := table.get("twin_of"):
            table = {"role": "control", "description": _UNTRAINED.format(twin_of)} | table
        return table | {"scores": True} if table.get("readout") == "dependency" else table

    @classmethod
    def wrapping(cls, given: Any, name: str, results: Path | None = None, **settings: Any) -> Model:
        named = given if hasattr(given, "__qualname__") else type(given)
        model = parse_settings(cls, {"kind": "python", "object": f"{named.__module__}:{named.__qualname__}"} | settings)
        if model.runs_elsewhere:
            raise UserError("a live object runs in this process; for an environment of its own, name it in a config")
        model._given, model._given_as, model._results = given, name, results
        return model

    def variants(self, name: str) -> dict[str, Model]:
        if self.runs_elsewhere:  # planning installs nothing, so the object cannot be asked yet
            seen = methods_in_source(self.object, self._folder) & set(METHODS)
            assumed = ["logits"] if self.readout == "dependency" else []
            kind = self._kind_for(assumed or self.methods or seen or ["predict"])
        else:
            kind = self._kind_for(self._methods_here())
        model = self._as(kind)
        if isinstance(model, PythonPredictor):
            unused = {"layer", "with_bases"} & self.changed().keys()
        else:
            unused = stated(self) - {"trim", "padded"} - ({"scores", "threshold"} if kind is PythonMap else set())
        for key in sorted(unused):
            gives = "predictions" if isinstance(model, PythonPredictor) else "a vector for each base"
            raise UserError(f"{self.object} gives {gives}, which cannot use {key}; leave that key out")
        return Layered.variants(model, name) if isinstance(model, Layered) else {name: model}

    def identity(self) -> dict[str, Any]:
        """Nothing shows what is inside a live object, so two of one class are told apart by their names."""
        return super().identity() | ({"given as": self._given_as} if self._given is not None else {})

    def terms(self) -> Terms:
        """A live object's name and `revision` are unique only within its results folder."""
        return replace(super().terms(), project=str(self._results.resolve())) if self._results else super().terms()

    def fingerprint(self) -> str:
        """What it declares, its source file, and the files that its options name. A live object has read its own."""
        names, module = list(texts_in(self.options)), self.object.partition(":")[0]
        if self.runs_elsewhere:
            names.append(str(module_file(module, self._folder) or ""))
        elif self._given is None:
            defined_in = inspect.getmodule(self._target())
            names += [getattr(one, "__file__", None) or "" for one in (sys.modules[module], defined_in)]
        hashes = self.declared_hashes() + digest_named(names, self._folder)
        if not self.runs_elsewhere:  # it opens a relative path from where bench runs, not from the config's folder
            hashes += [one for one in digest_named(names, Path.cwd()) if one not in hashes]
        return self.revision_with(hashes)

    def describe(self) -> dict[str, Any]:
        """No config can name a live object, and only a representation has a layer."""
        about = super().describe()
        left_out = {"object": self._given is not None, "layer": not isinstance(self, Layered)}
        return about | {"settings": {key: value for key, value in about["settings"].items() if not left_out.get(key)}}

    def about_weights(self) -> dict[str, Any]:
        architecture = f"Python model {self.twin_of or self.origin.table}"
        weights = self._once("weights", self._name_of_weights)
        return {"untrained": bool(self.twin_of), "architecture": architecture, "weights": weights}

    def _name_of_weights(self) -> str:
        """It is published, and `options` could hold a secret, so each guess at them is made slow."""
        content = hashlib.sha256()
        for weight in (weights := weights_of(self._given)):
            content.update(weight.detach().float().cpu().contiguous().numpy())
        origin = content.hexdigest() if weights else [self.fingerprint(), self._given_as, bool(self.twin_of)]
        text = json.dumps([self.object, self.options, origin], sort_keys=True, default=str)
        return hashlib.scrypt(text.encode(), salt=b"bench weights", n=2**14, r=8, p=1, dklen=8).hex()

    # Finding the object

    def _target(self) -> Any:
        if self._given is not None:
            return self._given
        if str(self._folder) not in sys.path:
            sys.path.insert(0, str(self._folder))
        try:
            return found_at(self.object)
        except Exception as error:  # importing runs the user's code
            raise UserError(f"cannot load {self.object} ({type(error).__name__}: {error})") from None

    def _methods_here(self) -> Collection[str]:
        target = self._target()
        methods, is_class = methods_of(target), inspect.isclass(target)
        if self._arguments() and not is_class:
            raise UserError(f"options and checkpoint are passed to a class, and {self.object} is not one")
        if self.checkpoint:
            with failing(f"{self.object} must take its `checkpoint` as an argument of that name", TypeError):
                inspect.signature(target).bind_partial(checkpoint=None)
        is_function = callable(target) and not is_class and (self.methods or set(methods) <= {"fit"})
        return [*methods, "predict"] if is_function else methods

    def _kind_for(self, methods: Collection[str]) -> type["Python"]:
        has = {method.removesuffix("_batch") for method in methods}
        if self.readout == "dependency":
            if "logits" not in has:
                raise UserError(f"{self.object} has no logits(sequence) or logits_batch(sequences) for its map")
            return PythonMap
        used = has.intersection(self.methods or has)
        if "embed" in used and used & {"fit", "predict"}:
            others = sorted(has & {"fit", "predict"})
            choices = "methods = ['embed'] scores its vectors through the probe"
            choices += f", and methods = {others} its predictions" if "predict" in has else ""
            raise UserError(f"{self.object} has {' and '.join(others)} as well as embed; say which is meant: {choices}")
        if "embed" in used:
            return PythonLayers
        if "predict" in used:
            return TrainedPythonPredictor if "fit" in has else PythonPredictor
        hint = '; for its logits, set readout = "dependency"' if "logits" in has else ""
        wanted = " or ".join(self.methods or ["embed", "predict"])
        raise UserError(f"{self.object} has no method {wanted}, and is no function{hint}")

    # Calling it

    def _arguments(self) -> dict[str, Any]:
        return self.options | ({"checkpoint": str(self.checkpoint)} if self.checkpoint else {})

    def _live(self, context: Context) -> Held | RemoteObject:
        if self._held is None:
            self._held = self._start_elsewhere(context) if self.runs_elsewhere else self._start_here()
        context.parameter_count = self._held.facts()["parameters"] or None
        return self._held

    def _start_here(self) -> Held:
        target = self._target()
        if isinstance(self, TrainedPythonPredictor):  # it starts afresh in each fold, or it would remember test RNAs
            target = copy.deepcopy(target)
        if not self.twin_of:
            return Held(target, self._arguments(), self.device)
        from bench.models.encoders.seeding import seeded

        with seeded(0):  # each job makes the twin anew, and all must draw the same weights
            return Held(target, self._arguments(), self.device)

    def _start_elsewhere(self, context: Context) -> RemoteObject:
        self.install(context)
        remote = RemoteObject(self.prefix() / PROGRAMS / "python", self._folder, self.variables(), self.object)
        remote.ask("load", self.object, self._arguments(), self.device, bool(self.twin_of))
        if self._kind_for(methods := remote.facts()["methods"] or ["predict"]) is not type(self):
            names = sorted({method.removesuffix("_batch") for method in methods} - {"logits"})
            raise UserError(f"bench cannot see the methods of {self.object} in advance; add methods = {names}")
        return remote

    def _ask(
        self, method: str, queries: Iterable[Query], receive: Callable[[Any, Query], Value], context: Context
    ) -> Iterator[Value]:
        """In order. `receive` copies each answer before the object is called again."""
        held = self._live(context)
        facts = held.facts()
        size = self.batch_size if f"{method}_batch" in facts["methods"] else 1
        batches = Batches[Query](lambda one: len(one.sequence), size, facts["device"], ragged=method != "logits")

        def call(batch: list[Query]) -> list[Value]:
            if method != "predict":  # a network's passes have the machine to themselves
                import_module("torch").set_num_threads(context.threads)
            inputs = {str(name): [_input(query, name) for query in batch] for name in self.inputs}
            answers = held.call(method, [query.sequence for query in batch], inputs)
            if len(answers) != len(batch):
                raise UserError(f"{self.object}: {method}_batch gave {len(answers)} answers for {len(batch)} sequences")
            return list(map(receive, answers, batch))

        for batch in batches.split(queries):
            yield from batches.run(call, batch)

    def _rows(self, value: Any, query: Query) -> "Tensor":
        """A copy, on the device where it was made, with a row for each base."""
        import torch

        with located(f"{self.object}, id {query.id!r}"):
            if not torch.is_tensor(value):
                with failing("expected an L x D array of numbers", TypeError, ValueError):
                    value = torch.from_numpy(np.array(value, np.float32))
            rows: Tensor = rows_of_bases(value, len(query.sequence), self.trim, padded=self.padded)
        return rows.detach().to(torch.float32, copy=True)


class PythonLayers(Python, Layered):
    def hardware(self) -> str:
        return self.device or "cpu"

    def last_layer(self) -> int | None:
        """Only the object can say, so it is asked only if the table names a layer."""
        if self.layer == -1 and not self._shared.layers:
            return None
        return self._once("last layer", self._remembered_last_layer)

    def embed_layers(
        self, queries: Sequence[Query], layers: Sequence[int], context: Context
    ) -> Iterator[list["Tensor"]]:
        depths = set()

        def receive(value: Any, query: Query) -> list["Tensor"]:
            given = _as_layers(value)
            depths.add(len(given))
            if len(depths) > 1:
                raise UserError(f"{self.object} gives {min(depths)} layers for one RNA and {max(depths)} for another")
            for layer in layers:
                check_layer(layer, len(given) - 1)
            return [self._rows(given[layer], query) for layer in layers]

        return self._ask("embed", queries, receive, context)

    def _remembered_last_layer(self) -> int:
        def count() -> str:
            with failing(f"{self.object} failed when asked for its layers", Exception):
                (layers,) = self.model_copy()._ask("embed", [_EXAMPLE], lambda value, _: _as_layers(value), Context())
            return str(len(layers) - 1)

        terms = self.terms()
        key = digest([terms.project, self.identity(), self.fingerprint()])
        return int(remembered_text("depths", key, count) if terms.versioned else count())


class PythonMap(Python, Mapped):
    def base_logits(self, queries: Iterable[Query], context: Context) -> Iterator["Tensor"]:
        def receive(value: Any, query: Query) -> "Tensor":
            if (logits := self._rows(value, query)).shape[1] != 4:
                raise UserError(f"{self.object} gives {logits.shape[1]} logits a base; give those of A, C, G and U")
            return logits

        return self._ask("logits", queries, receive, context)

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        weights = self.parameter_count or sum(weight.numel() for weight in weights_of(self._given))
        workload = Workload(weights, choose_device(self.device or "cpu"))
        return [*super().forecast(queries), workload.of_maps([len(query.sequence) for query in queries])]


class PythonPredictor(Python):
    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        def receive(value: Any, query: Query) -> Answer:
            return answer_from(value, query, self, f"{self.object}, id {query.id!r}")

        if "predict_batch" not in self._live(context).facts()["methods"]:
            yield from self._ask("predict", queries, receive, context)
            return
        for window in in_blocks(queries, lambda query: len(query.sequence) ** 2, _CELLS_SORTED_AT_ONCE):
            order = sorted(range(len(window)), key=lambda index: len(window[index].sequence))
            answers = self._ask("predict", [window[index] for index in order], receive, context)
            yield from (answer for _, answer in sorted(zip(order, answers, strict=True)))


class TrainedPythonPredictor(PythonPredictor):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        start = time.perf_counter()
        self._live(context).fit(list(train), list(validation), context.seed)
        return Fit("python", time.perf_counter() - start)


def _input(query: Query, name: str) -> Any:
    """A copy, which the object is free to change: an array of reactivities, or a list of aligned sequences."""
    return np.array(query.reactivity) if name == "reactivity" else list(query.alignment or ())


def _as_layers(value: Any) -> Sequence[Any]:
    """From one L x D array, from layers x L x D, or from a list of arrays."""
    dimensions, first = 0, value
    while isinstance(first, list | tuple) and first:
        dimensions, first = dimensions + 1, first[0]
    layers: Sequence[Any] = value if dimensions + getattr(first, "ndim", 0) > 2 else [value]
    return layers
