"""The results folder. Every write is atomic, and nothing finished is ever deleted."""

import gzip
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import ValidationError

from bench.atomic import write_atomically
from bench.errors import Damaged, UserError
from bench.results.migrations import migrate
from bench.results.records import Audit, Cost, Costs, JobRecord, PredictedStructures, References, Sweep
from bench.results.schema import FORMAT_VERSION, Result, TaskInfo
from bench.results.stored import Stored

StoredT = TypeVar("StoredT", bound=Stored)

_IGNORED = """\
# Third parties' structures, under their own licences. `bench run-all` puts them back.
structures/
.lock
.*.tmp
"""


def load(path: Path, schema: type[StoredT]) -> StoredT:
    try:
        data = path.read_bytes()
        content = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise _damaged(path, f"cannot read it ({error})") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise _damaged(path, "not a file that bench wrote (it has no format_version)")
    if version > FORMAT_VERSION:
        raise UserError(f"{path}: format {version} is too new; this bench reads up to {FORMAT_VERSION}, so upgrade it")
    if version < 1:
        raise UserError(f"{path}: format {version} is too old; the first released format is 1")
    with suppress(KeyError, TypeError):  # a damaged file; the schema says how
        migrate(content, schema)
    try:
        return schema.model_validate(content)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, fault['loc'])) or 'content'}: {fault['msg']}") from None


def readable(path: Path) -> Result | None:
    """The result there. None if there is none, or if it is damaged."""
    with suppress(UserError):
        return load(path, Result)
    return None


def _damaged(path: Path, cause: str) -> Damaged:
    made_by_a_run = {"folds", "structures", "audit"}.intersection(path.parts[-4:-1]) and path.suffix == ".gz"
    return Damaged(f"{path}: {cause}" + ("; `bench run-all --force` writes it again" if made_by_a_run else ""))


def _encode(stored: Stored) -> bytes:
    """One top-level key to a line: small, yet a diff shows which part changed."""
    content = stored.model_dump(mode="json")
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"), allow_nan=False)}' for key, value in content.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


class Store:
    def __init__(self, root: Path) -> None:
        if root.is_file():
            raise UserError(f"{root}: the results folder is a file")
        self.root = root

    def hide_structures_from_git(self) -> None:
        ignore_file = self.root / ".gitignore"
        rules = ignore_file.read_bytes().splitlines() if ignore_file.is_file() else []
        if b"structures/" not in rules:
            write_atomically(ignore_file, b"\n".join([*rules, _IGNORED.encode()]))

    def save(self, path: Path, stored: Stored) -> None:
        self.hide_structures_from_git()
        data = _encode(stored)
        write_atomically(path, gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data)

    def lock(self) -> FileLock:
        """Held while a result is put together, so that two runs cannot write theirs out of order."""
        return FileLock(self.root / ".lock")

    def result_path(self, task: str, model: str) -> Path:
        return self.root / task / f"{model}.json"

    def result_paths(self) -> list[Path]:
        return sorted(path for path in self.root.glob("*/*.json") if not path.name.startswith("."))

    def tasks(self) -> set[str]:
        """Those that have a result."""
        return {path.parent.name for path in self.result_paths()}

    def results(self) -> list[Result]:
        return [load(path, Result) for path in self.result_paths()]

    def job_folder(self, task: str, model: str, *, private: bool) -> Path:
        return self.root / task / ("structures/folds" if private else "folds") / model

    def job_paths(self, task: str, model: str, key: str = "*") -> list[Path]:
        folders = (self.job_folder(task, model, private=private) for private in (False, True))
        return [path for folder in folders for path in sorted(folder.glob(f"{key}.json.gz"))]

    def job(self, task: str, model: str, key: str) -> JobRecord | None:
        return next((load(path, JobRecord) for path in self.job_paths(task, model, key)), None)

    def references_path(self, task: TaskInfo) -> Path:
        return self.root / task.name / "structures" / f"reference-{task.subset_hash}.json.gz"

    def references(self, task: TaskInfo) -> References | None:
        path = self.references_path(task)
        return load(path, References) if path.is_file() else None

    def predicted_path(self, result: Result) -> Path:
        return self.root / result.task.name / "structures" / "predicted" / f"{result.model.name}.json.gz"

    def predicted(self, result: Result) -> PredictedStructures | None:
        path = self.predicted_path(result)
        found = load(path, PredictedStructures) if path.is_file() else None
        return found if found and found.jobs == result.provenance.jobs else None

    def audit_path(self, task: str, folds_hash: str) -> Path:
        return self.root / task / "audit" / f"{folds_hash}.json.gz"

    def audit(self, task: TaskInfo) -> Audit | None:
        path = self.audit_path(task.name, task.folds_hash)
        return load(path, Audit) if path.is_file() else None

    @property
    def costs_path(self) -> Path:
        return self.root / "cost.json"

    def costs(self) -> dict[str, Cost]:
        """By model."""
        return load(self.costs_path, Costs).models if self.costs_path.is_file() else {}

    def sweep_path(self, sweep: Sweep) -> Path:
        return self.root / sweep.task / "sweeps" / f"{sweep.name}.json.gz"

    def save_sweep(self, sweep: Sweep) -> Path:
        self.save(self.sweep_path(sweep), sweep)
        return self.sweep_path(sweep)

    def sweeps(self) -> list[Sweep]:
        return [load(path, Sweep) for path in sorted(self.root.glob("*/sweeps/*.json.gz"))]
