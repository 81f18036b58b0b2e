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


def found_at(target: str) -> Any:
    """From "module:name"."""
    module, _, name = target.partition(":")
    return attrgetter(name)(import_module(module))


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


def _answer(held: "list[Held]", action: str, index: int, *arguments: Any) -> Any:
    """`index` is an object's place in `held`."""
    if action == "load":
        target, options, device, is_twin = arguments
        found = found_at(target)  # first, since an import may draw random numbers
        if is_twin and find_spec("torch"):
            import_module("torch").manual_seed(0)
        return held.append(Held(found, options, device))
    if action == "duplicate":
        held.append(copy.deepcopy(held[index]))
        return len(held) - 1
    if action in ("facts", "fit"):
        return getattr(held[index], action)(*arguments)
    return [_plain(answer) if hasattr(answer, "pairs") else answer for answer in held[index].call(action, *arguments)]


def restored(fields: "dict[str, Any]") -> Any:
    """What a JSON object stands for, on either side. bench sends its arrays as lists, for a Python without NumPy."""
    if "__npy__" in fields:
        return import_module("numpy").load(io.BytesIO(base64.b64decode(fields["__npy__"])), allow_pickle=False)
    if "__list__" in fields:
        values, dtype, shape = fields["__list__"]
        return import_module("numpy").array(values, dtype).reshape(shape) if find_spec("numpy") else values
    return SimpleNamespace(**fields["__fields__"]) if "__fields__" in fields else fields


def _plain(value: Any) -> Any:
    """What JSON can hold of a value that it cannot hold as it is."""
    if any(hasattr(value, name) for name in _PREDICTION_FIELDS):
        return {"__fields__": {name: getattr(value, name, None) for name in _PREDICTION_FIELDS}}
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
        return {"__npy__": base64.b64encode(saved.getvalue()).decode()}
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
            reply = json.dumps({"value": _answer(held, *json.loads(line, object_hook=restored))}, default=_plain)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            reply = json.dumps({"error": f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
