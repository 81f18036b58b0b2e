"""A stand-in for a Python object that lives in another interpreter, and what its source says without being run."""

import ast
import copy
import json
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import numpy as np

from bench.errors import UserError
from bench.models.adapters import serve_object
from bench.models.programs.process import Capture, Variables, exit_message, started
from bench.structure import Rna


class RemoteObject:
    """It has the methods of serve_object.Held. The interpreter ends when no copy of this is left."""

    def __init__(self, python: Path, folder: Path, variables: Variables | None, label: str) -> None:
        self.label, self.index = label, 0
        running, arguments = ExitStack(), [str(python), serve_object.__file__]
        weakref.finalize(self, running.close)
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
        self.process = running.enter_context(started(arguments, folder, variables, **streams))
        self.printed = Capture(self.process.stderr)

    def ask(self, action: str, *arguments: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):  # it has ended, and the read below says how
            self.process.stdin.write(json.dumps([action, self.index, *arguments], default=_plain).encode() + b"\n")
            self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise UserError(exit_message(self.label, self.process.wait(), self.printed.finished()))
        reply = json.loads(line, object_hook=serve_object.restored)
        if "error" in reply:
            raise UserError(f"{self.label} failed in {action}: {reply['error']}")
        return reply["value"]

    call = ask

    def facts(self) -> Any:
        return self.ask("facts")

    def fit(self, train: list[Rna], validation: list[Rna], seed: int) -> None:
        self.ask("fit", train, validation, seed)

    def __deepcopy__(self, memo: dict[int, Any]) -> "RemoteObject":
        duplicate = copy.copy(self)
        vars(duplicate).update(index=self.ask("duplicate"), original=self)  # which keeps the interpreter running
        return duplicate


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"__list__": [value.tolist(), "int64" if value.dtype.kind == "i" else "float64", value.shape]}
    return {"__fields__": vars(value)} if isinstance(value, Rna) else str(value)


def module_file(name: str, root: Path) -> Path | None:
    stem = root.joinpath(*name.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


def methods_in_source(target: str, root: Path) -> set[str]:
    """The methods of `module:name`, if it can be seen to be a class under `root`, or an instance of one."""
    module, _, name = target.partition(":")
    file, nodes = module_file(module, root), []
    with suppress(SyntaxError, ValueError):  # it is for another Python; running it will say what is wrong
        nodes = ast.parse(file.read_bytes()).body if file else []
    for node in reversed(nodes):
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
