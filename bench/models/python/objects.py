"""A Python object as a model: one with `embed(sequence)`, one with `predict(sequence)`, or a function."""

import copy
import inspect
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, PrivateAttr

from bench.errors import UserError
from bench.hashing import digest, digest_named, texts_in
from bench.models.base import Answer, Context, Fit, Model, Terms
from bench.models.gate.values import answer_from
from bench.models.programs.environments import programs_in
from bench.models.programs.installed import Installed
from bench.models.python.remote import Interpreter, RemoteObject
from bench.models.python.source_code import methods_of, module_file
from bench.reading.options import MatrixOptions
from bench.settings import parse_settings
from bench.structure import Floats, Query, Rna

_METHODS = ("embed", "fit", "predict")


class Python(Installed, MatrixOptions):
    object: str = Field(pattern=r"^[\w.]+:[\w.<>]+$")
    options: dict[str, Any] = Field(default_factory=dict)
    methods: list[Literal["embed", "fit", "predict"]] | None = None  # for an object in another environment

    _given: Any = PrivateAttr(None)  # an object handed to the Python API
    _given_as: str = PrivateAttr("")  # the name that it was handed over under
    _results: Path | None = PrivateAttr(None)  # and the folder of its results
    _instance: Any = PrivateAttr(None)

    @classmethod
    def wrapping(cls, given: Any, name: str, results: Path | None = None, **settings: Any) -> Model:
        named = given if hasattr(given, "__qualname__") else type(given)
        model = parse_settings(cls, {"kind": "python", "object": f"{named.__module__}:{named.__qualname__}"} | settings)
        if model.runs_elsewhere:
            raise UserError("a live object runs in this process; for an environment of its own, name it in a config")
        model._given, model._given_as, model._results = given, name, results
        return model

    def variants(self, name: str) -> dict[str, Model]:
        methods = self._expected_methods() if self.runs_elsewhere else self._methods_here()
        model = self.as_kind(_kind_for(methods))
        model._given, model._given_as, model._results = self._given, self._given_as, self._results
        return {name: model}

    def identity(self) -> dict[str, Any]:
        """Nothing shows what is inside a live object, so two of one class are told apart by their names."""
        return super().identity() | ({"given as": self._given_as} if self._given is not None else {})

    def terms(self) -> Terms:
        """A live object's name and `revision` are unique only within its results folder."""
        return replace(super().terms(), project=str(self._results.resolve())) if self._results else super().terms()

    def fingerprint(self) -> str:
        """What it declares, its source file, and the files that its options name. A live object has read its own."""
        names = list(texts_in(self.options))
        if self.runs_elsewhere:
            names.append(str(module_file(self._module_name, self._folder) or ""))
        elif self._given is None:
            names += [
                getattr(one, "__file__", None) or "" for one in (self._module(), inspect.getmodule(self._target()))
            ]
        hashes = self.declared_hashes() + digest_named(names, self._folder)
        if not self.runs_elsewhere:  # it opens a relative path from where bench runs, not from the config's folder
            hashes += [one for one in digest_named(names, Path.cwd()) if one not in hashes]
        return f"{self.revision} files {digest(hashes)}".strip() if hashes else self.revision

    @property
    def _module_name(self) -> str:
        return self.object.partition(":")[0]

    def _expected_methods(self) -> Collection[str]:
        """Planning installs nothing, so the object cannot be asked yet."""
        return self.methods or methods_of(self.object, self._folder) or ["predict"]

    def _methods_here(self) -> Collection[str]:
        target = self._target()
        methods = {method for method in _METHODS if hasattr(target, method)}
        is_function = callable(target) and not inspect.isclass(target)
        if not (methods & {"embed", "predict"} or is_function):
            raise UserError(f"{self.object} has neither embed(sequence) nor predict(sequence), and is no function")
        if self.options and not inspect.isclass(target):
            raise UserError(f"options are passed to a class, and {self.object} is not one")
        return methods

    def _module(self) -> Any:
        if str(self._folder) not in sys.path:
            sys.path.insert(0, str(self._folder))
        return import_module(self._module_name)

    def _target(self) -> Any:
        if self._given is not None:
            return self._given
        try:
            return attrgetter(self.object.partition(":")[2])(self._module())
        except Exception as error:  # importing runs the user's code
            raise UserError(f"cannot load {self.object} ({type(error).__name__}: {error})") from None

    def _live(self, context: Context) -> Any:
        if self._instance is None:
            self._instance = self._start_elsewhere(context) if self.runs_elsewhere else self._start_here()
        return self._instance

    def _start_here(self) -> Any:
        target = self._target()
        if inspect.isclass(target):
            return target(**self.options)
        # One that trains starts afresh in each fold, or it would remember that fold's test RNAs.
        return copy.deepcopy(target) if hasattr(target, "fit") else target

    def _start_elsewhere(self, context: Context) -> RemoteObject:
        self.install(context)
        prefix = self.prefix()
        assert prefix is not None
        interpreter = Interpreter(programs_in(prefix) / "python", self._folder, self.variables(), self.object)
        methods = interpreter.ask("load", self.object, self.options)
        if _kind_for(methods) is not type(self):
            methods = methods or ["predict"]
            raise UserError(f"bench cannot see the methods of {self.object} in advance; add methods = {methods}")
        return RemoteObject(interpreter)


class PythonRepresentation(Python):
    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        for query in queries:
            value = self._live(context).embed(query.sequence)
            yield np.asarray(value.detach().float().cpu() if hasattr(value, "detach") else value, dtype=np.float32)


class PythonPredictor(Python):
    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        live = self._live(context)
        predict = getattr(live, "predict", live)
        for query in queries:
            yield answer_from(predict(query.sequence), query, self, f"{self.object}, id {query.id!r}")


class TrainedPythonPredictor(PythonPredictor):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        start = time.perf_counter()
        fit = self._live(context).fit
        seeded = {"seed": context.seed} if "seed" in inspect.signature(fit).parameters else {}
        fit(list(train), list(validation), **seeded)
        return Fit("python", time.perf_counter() - start)


def _kind_for(methods: Collection[str]) -> type[Python]:
    if "embed" in methods:
        return PythonRepresentation
    return TrainedPythonPredictor if "fit" in methods else PythonPredictor
