"""A stand-in for a Python object that lives in another interpreter, and what its source says without being run."""

import ast
import base64
import io
import json
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace
from typing import Any

import numpy as np

from bench.errors import UserError
from bench.models.programs.environments import ADAPTERS
from bench.models.programs.process import Capture, Variables, exit_message, started
from bench.structure import Rna


class Interpreter:
    """A running serve_object.py. It ends when nothing refers to it any more."""

    def __init__(self, python: Path, folder: Path, variables: Variables | None, label: str) -> None:
        self.label = label
        arguments = [str(python), str(ADAPTERS / "serve_object.py")]
        running = ExitStack()
        self.process = running.enter_context(
            started(arguments, folder, variables, stdin=PIPE, stdout=PIPE, stderr=PIPE)
        )
        self.printed = Capture(self.process.stderr)
        weakref.finalize(self, running.close)

    def ask(self, action: str, *arguments: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):  # it has ended, and the read below says how
            self.process.stdin.write(json.dumps([action, *arguments], default=_plain).encode() + b"\n")
            self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise UserError(exit_message(self.label, self.process.wait(), self.printed.finished()))
        reply = json.loads(line, object_hook=_restored)
        if "error" in reply:
            raise UserError(f"{self.label} failed in {action}: {reply['error']}")
        return reply["value"]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else str(value)


def _restored(fields: dict[str, Any]) -> Any:
    if "npy" in fields:
        return np.load(io.BytesIO(base64.b64decode(fields["npy"])), allow_pickle=False)
    return SimpleNamespace(**fields) if "pairs" in fields else fields


@dataclass(frozen=True)
class RemoteObject:
    """It has the methods of serve_object.Held."""

    interpreter: Interpreter
    loaded: dict[str, Any]  # the facts that the object gave then
    index: int = 0

    def facts(self) -> dict[str, Any]:
        return self.loaded

    def call(self, name: str, sequences: list[str], inputs: dict[str, list[Any]]) -> list[Any]:
        return list(self.interpreter.ask(name, self.index, sequences, inputs))

    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], seed: int) -> None:
        self.interpreter.ask("fit", self.index, list(map(vars, train)), list(map(vars, validation)), seed)

    def __deepcopy__(self, memo: dict[int, Any]) -> "RemoteObject":
        return replace(self, index=self.interpreter.ask("duplicate", self.index))


def module_file(name: str, root: Path) -> Path | None:
    stem = root.joinpath(*name.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


def methods_in_source(target: str, root: Path) -> set[str]:
    """The methods of `module:name`, if it can be seen to be a class under `root`, or an instance of one."""
    module, _, name = target.partition(":")
    file = module_file(module, root)
    for node in reversed(_parse(file).body if file else []):
        if isinstance(node, ast.ClassDef) and node.name == name:
            methods = {member.name for member in node.body if isinstance(member, ast.FunctionDef)}
            for base in node.bases:
                if ast.unparse(base) != name:
                    methods |= methods_in_source(f"{module}:{ast.unparse(base)}", root)
            return methods
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call) and ast.unparse(node.targets[0]) == name:
            maker = ast.unparse(node.value.func)
            if maker != name:
                return methods_in_source(f"{module}:{maker}", root)
    return set()


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # it is compiled, or for another Python; running it will say what is wrong
        return ast.Module([], [])
