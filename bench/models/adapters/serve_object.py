"""Holds a `python` model's object and calls it: inside bench, or as a script in the object's own environment.

As a script, it reads each request from standard input and writes each reply to standard output, as one line of JSON.
It runs on any Python from 3.6 on, and needs NumPy only if the object gives arrays.
"""

import base64
import copy
import inspect
import io
import json
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

METHODS = ("embed", "embed_batch", "logits", "logits_batch", "fit", "predict", "predict_batch")
_PREDICTION_FIELDS = ("pairs", "paired", "probabilities", "reactivity")


def is_network(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def methods_of(target: Any) -> "list[str]":
    """A layer that is called `embed` is no method."""
    found = {name: getattr(target, name, None) for name in METHODS}
    return [name for name, member in found.items() if callable(member) and not is_network(member)]


def networks_in(target: Any) -> "list[Any]":
    """The torch.nn.Module that it is, or those that it holds as attributes or, as a function, refers to."""
    target = getattr(target, "__self__", target)
    held = list(getattr(target, "__dict__", {}).values())
    with suppress(ValueError):  # a variable that has no value yet
        scopes = inspect.getclosurevars(target)[:2] if inspect.isfunction(target) else []
        held += [value for scope in scopes for value in scope.values()]
    return [target] if is_network(target) else list(filter(is_network, held))


def weights_of(target: Any) -> "list[Any]":
    return list({id(weight): weight for one in networks_in(target) for weight in one.parameters()}.values())


class Held:
    """An object, or one made from a class and its arguments, with its networks moved to `device`."""

    def __init__(self, target: Any, arguments: "dict[str, Any]", device: "str | None") -> None:
        if arguments and not inspect.isclass(target):
            raise TypeError("options and checkpoint are passed to a class, and it is not one")
        self.object: Any = target(**arguments) if inspect.isclass(target) else target
        for network in networks_in(self.object) if device else []:
            network.to(_best_device() if device == "auto" else device)

    def facts(self) -> "dict[str, Any]":
        weights = weights_of(self.object)
        device = weights[0].device.type if weights else "cpu"
        return {"methods": methods_of(self.object), "parameters": sum(one.numel() for one in weights), "device": device}

    def call(self, name: str, sequences: "list[str]", inputs: "dict[str, list[Any]]") -> "list[Any]":
        """Its answers, from `name`_batch if it has that, and otherwise for a single sequence."""
        methods, networks = methods_of(self.object), networks_in(self.object)
        with ExitStack() as afterwards:
            if networks:
                afterwards.enter_context(sys.modules["torch"].no_grad())
            for network in networks:
                modes = [(part, part.training) for part in network.modules()]
                if any(training for _, training in modes):
                    afterwards.callback(_restore, modes)
                    network.eval()
            if name + "_batch" in methods:
                answers = getattr(self.object, name + "_batch")(sequences, **inputs)
                # A generator may fill one buffer again and again.
                return list(map(copy.deepcopy, answers) if isinstance(answers, Iterator) else answers)
            method = getattr(self.object, name) if name in methods else self.object
            return [method(*sequences, **{key: value for key, (value,) in inputs.items()})]

    def fit(self, train: "list[Any]", validation: "list[Any]", seed: int) -> None:
        seeded = {"seed": seed} if "seed" in inspect.signature(self.object.fit).parameters else {}
        self.object.fit(train, validation, **seeded)


def _restore(modes: "list[Any]") -> None:
    for part, training in modes:  # each comes before its own parts, whose modes it sets too
        if part.training != training:
            part.train(training)


def _best_device() -> str:
    torch = sys.modules["torch"]
    has_mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
    return "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"


def _answer(held: "list[Held]", action: str, *arguments: Any) -> Any:
    """All requests but the first name an object by its place in `held`."""
    if action == "load":
        target, options, device, is_twin = arguments
        module, _, name = target.partition(":")
        found = attrgetter(name)(import_module(module))
        if is_twin and find_spec("torch"):
            import_module("torch").manual_seed(0)
        held.append(Held(found, options, device))
        return held[0].facts()
    one = held[arguments[0]]
    if action == "duplicate":
        held.append(copy.deepcopy(one))
        return len(held) - 1
    if action == "fit":
        train, validation = ([_rna(fields) for fields in part] for part in arguments[1:3])
        return one.fit(train, validation, arguments[3])
    sequences, inputs = arguments[1:]
    if "reactivity" in inputs and find_spec("numpy"):
        inputs["reactivity"] = list(map(import_module("numpy").array, inputs["reactivity"]))
    return [_plain(answer) if hasattr(answer, "pairs") else answer for answer in one.call(action, sequences, inputs)]


def _rna(fields: "dict[str, Any]") -> Any:
    rna = SimpleNamespace(**fields)
    if find_spec("numpy"):
        rna.pairs = import_module("numpy").array(rna.pairs, dtype="int64").reshape(-1, 2)
    return rna


def _plain(value: Any) -> Any:
    """What JSON can hold of a value that it cannot hold as it is."""
    if any(hasattr(value, name) for name in _PREDICTION_FIELDS):
        return {name: getattr(value, name, None) for name in _PREDICTION_FIELDS}
    if hasattr(value, "detach"):  # a tensor
        value = value.detach().cpu()
        value = value.float() if value.is_floating_point() else value
        return value.numpy() if find_spec("numpy") else value.tolist()
    if hasattr(value, "toarray"):  # a sparse matrix
        return value.toarray()
    if hasattr(value, "__array__"):
        import numpy

        array, saved = numpy.asarray(value), io.BytesIO()
        if array.ndim == 0:
            return array.item()
        numpy.save(saved, array, allow_pickle=False)
        return {"npy": base64.b64encode(saved.getvalue()).decode()}
    return list(value)


def main() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # Whatever the object reads or prints stays out of the conversation.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[0] = os.getcwd()
    held: list[Held] = []
    for line in requests:
        try:
            reply = json.dumps({"value": _answer(held, *json.loads(line))}, default=_plain)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            reply = json.dumps({"error": f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
