"""A Python object as a model: one with `embed(sequence)`, one with `predict(sequence)`, or a function."""

import copy
import inspect
import secrets
import sys
import time
from collections.abc import Iterator, Sequence
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PrivateAttr

from bench.errors import UserError
from bench.hashing import digest, digest_path
from bench.models.base import Answer, Context, Fit, Floats, Model, NoPrediction, Prediction, UserCode
from bench.structure import Query, Rna, as_pairs
from bench.structure.record import bracket_record, located


class Python(UserCode):
    object: str = Field(pattern=r"^[\w.]+:[\w.<>]+$")
    options: dict[str, Any] = Field(default_factory=dict)

    _given: Any = PrivateAttr(None)  # an object handed to the Python API
    _instance: Any = PrivateAttr(None)

    @classmethod
    def wrapping(cls, given: Any, name: str, **settings: Any) -> Model:
        named = given if hasattr(given, "__qualname__") else type(given)
        model = cls(kind="python", object=f"{named.__module__}:{named.__qualname__}", **settings)
        model._given = given
        return model.variants(name)[name]

    def variants(self, name: str) -> dict[str, Model]:
        target = self._target()
        if hasattr(target, "embed"):
            kind: type[Python] = PythonRepresentation
        elif hasattr(target, "predict") or (callable(target) and not inspect.isclass(target)):
            kind = TrainedPythonPredictor if hasattr(target, "fit") else PythonPredictor
        else:
            raise UserError(f"{self.object} has neither embed(sequence) nor predict(sequence), and is no function")
        if self.options and not inspect.isclass(target):
            raise UserError(f"options are passed to a class, and {self.object} is not one")
        model = kind.model_validate(self.model_dump(exclude_unset=True), context=self._folder)
        model._given = self._given
        return {name: model}

    def fingerprint(self) -> str:
        """The defining module and any file among the options. A live object has only its `revision`."""
        if self._given is not None:
            return self.revision or f"unversioned {secrets.token_hex(8)}"
        modules = self._module(), inspect.getmodule(self._target())
        names = [getattr(module, "__file__", None) for module in modules] + list(self.options.values())
        paths = (self._folder / name for name in names if isinstance(name, str) and len(Path(name).name) < 200)
        return f"{self.revision} files {digest([digest_path(path) for path in paths if path.is_file()])}".strip()

    def _module(self) -> Any:
        if str(self._folder) not in sys.path:
            sys.path.insert(0, str(self._folder))
        return import_module(self.object.partition(":")[0])

    def _target(self) -> Any:
        if self._given is not None:
            return self._given
        try:
            return attrgetter(self.object.partition(":")[2])(self._module())
        except Exception as error:  # importing runs the user's code
            raise UserError(f"cannot load {self.object} ({type(error).__name__}: {error})") from None

    def _live(self) -> Any:
        if self._instance is None:
            target = self._target()
            if inspect.isclass(target):
                self._instance = target(**self.options)
            else:  # one that trains starts afresh in each fold, or it would remember that fold's test RNAs
                self._instance = copy.deepcopy(target) if hasattr(target, "fit") else target
        return self._instance


class PythonRepresentation(Python):
    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        for query in queries:
            value = self._live().embed(query.sequence)
            yield np.asarray(value.detach().float().cpu() if hasattr(value, "detach") else value, dtype=np.float32)


class PythonPredictor(Python):
    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        predict = getattr(self._live(), "predict", self._live())
        for query in queries:
            yield _answer(predict(query.sequence), query, f"{self.object}, id {query.id!r}")


class TrainedPythonPredictor(PythonPredictor):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        start, fit = time.perf_counter(), self._live().fit
        fit(
            list(train),
            list(validation),
            **({"seed": context.seed} if "seed" in inspect.signature(fit).parameters else {}),
        )
        return Fit("python", time.perf_counter() - start)


def _answer(value: Any, query: Query, where: str) -> Answer:
    if value is None:
        return NoPrediction("the model gave none")
    pairs, paired = (value.pairs, value.paired) if isinstance(value, Prediction) else (value, None)
    if isinstance(pairs, str):
        pairs = bracket_record(query.id, query.sequence, pairs, where).pairs
    with located(where):
        if paired is not None:
            paired = np.asarray(paired, dtype=np.float64)
            if paired.shape != (len(query.sequence),) or not np.isfinite(paired).all():
                raise UserError("`paired` must be one finite number per nucleotide")
        return Prediction(as_pairs(list(pairs) if isinstance(pairs, set) else pairs, len(query.sequence)), paired)
