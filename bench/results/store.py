"""The results folder. Every write is atomic, and nothing finished is ever deleted."""

import gzip
import json
import zlib
from contextlib import suppress
from functools import lru_cache
from glob import escape
from itertools import chain
from pathlib import Path
from typing import TypeVar, cast

from filelock import FileLock
from pydantic import ValidationError

from bench.atomic import write_atomically
from bench.errors import Damaged, UserError
from bench.hashing import digest
from bench.results import numbering, packing
from bench.results.migrations import migrate
from bench.results.packing import Content
from bench.results.records import Audit, Cost, Costs, JobRecord, PredictedStructures, References, Sweep
from bench.results.schema import FORMAT_VERSION, Result, TaskInfo
from bench.results.stored import Stored

StoredT = TypeVar("StoredT", bound=Stored)

_PACKAGE = Path(__file__).parents[1]
# The results that come with bench. setup.py copies them into a wheel; an editable install reads them in the clone.
REFERENCE_FOLDER = next(filter(Path.is_dir, [_PACKAGE / "reference_results"]), _PACKAGE.parent / "results")

_UNREADABLE = (OSError, EOFError, ValueError, zlib.error)
_IGNORED = """\
# Third parties' structures, under their own licences. `bench restore` puts them back.
structures/
.lock
.*.tmp
"""


def load(path: Path, schema: type[StoredT]) -> StoredT:
    """A stored file of any released format, whole. Raises `Damaged` if it cannot be read."""
    try:
        data = path.read_bytes()
        content = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    except _UNREADABLE as error:
        raise _damaged(path, f"cannot read it ({error})") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise _damaged(path, "not a file that bench wrote (it has no format_version)")
    if version > FORMAT_VERSION:
        raise UserError(f"{path}: format {version} is too new; this bench reads up to {FORMAT_VERSION}, so upgrade it")
    if version < 1:
        raise UserError(f"{path}: format {version} is too old; the first released format is 1")
    if packing.SHARED in content:
        content |= _unpacked(path, str(content.pop(packing.SHARED)), content.pop(packing.OWN, ""))
    with suppress(AttributeError, KeyError, TypeError):  # a damaged file; the schema says how
        migrate(content, schema)
    try:
        stored = schema.model_validate(content)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, fault['loc'])) or 'content'}: {fault['msg']}") from None
    if isinstance(stored, Result) and stored.task.numbered and (ids := _test_ids(path.parent, stored.task)):
        return cast(StoredT, numbering.with_ids(stored, ids))
    return stored


def _test_ids(task_folder: Path, task: TaskInfo) -> list[str] | None:
    """The ids of the whole test set, if its references are here."""
    with suppress(UserError):
        return load(_references_path(task_folder, task), References).id
    return None


def _references_path(task_folder: Path, task: TaskInfo) -> Path:
    return task_folder / "structures" / f"reference-{task.subset_hash}.json.gz"


def _unpacked(path: Path, shared_name: str, own: str) -> Content:
    """A result on a built-in task opens even if it was copied alone, since bench comes with the shared columns."""
    beside = path.parent / "rnas" / Path(shared_name).name
    found = next(filter(Path.is_file, chain([beside], REFERENCE_FOLDER.glob(f"*/rnas/{escape(beside.name)}"))), beside)
    if not (shared := _shared_columns(found)):
        fault = "damaged" if found.exists() else "missing"
        advice = "copy it from where the result came from, or let `bench run-all` write it again"
        raise Damaged(f"{path}: its list of RNAs, {found}, is {fault}; {advice}")
    try:
        return packing.joined_columns(shared, own)
    except (*_UNREADABLE, AttributeError, KeyError, TypeError) as error:
        raise _damaged(path, f"cannot read its {packing.OWN} ({error})") from None


def _shared_columns(path: Path) -> Content | None:
    """None unless the file holds just what its name stands for."""
    with suppress(*_UNREADABLE, KeyError, TypeError):
        columns, content_hash = _decode_shared(path.read_bytes())
        return columns if path.name == f"{content_hash}.json.gz" else None
    return None


@lru_cache(maxsize=4)  # every result of a task asks for the same one
def _decode_shared(data: bytes) -> tuple[Content, str]:
    columns = json.loads(gzip.decompress(data))["rnas"]
    return columns, digest(columns)


def readable(path: Path) -> Result | None:
    """The result there. None if there is none, or if it is damaged."""
    with suppress(UserError):
        return load(path, Result)
    return None


def _damaged(path: Path, cause: str) -> Damaged:
    made_by_a_run = {"folds", "structures", "audit"}.intersection(path.parts[-4:-1]) and path.suffix == ".gz"
    return Damaged(f"{path}: {cause}" + ("; `bench run-all --force` writes it again" if made_by_a_run else ""))


def _write(path: Path, content: Content) -> None:
    """One top-level key to a line: small, yet a diff shows which part changed."""
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"), allow_nan=False)}' for key, value in content.items())
    data = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    write_atomically(path, gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data)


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
        """Always in today's format, and without the ids of private RNAs."""
        self.hide_structures_from_git()
        if isinstance(stored, Result):
            stored = self.without_private_ids(stored)
        content = stored.model_dump(mode="json") | {"format_version": FORMAT_VERSION}
        if isinstance(stored, Result) and packing.is_worth_packing(content):
            shared, own = packing.take_columns(content)
            name = f"rnas/{digest(shared)}.json.gz"
            if not _shared_columns(path.parent / name):
                _write(path.parent / name, {"format_version": FORMAT_VERSION, "rnas": shared})
            content |= {packing.SHARED: name, packing.OWN: own}
        _write(path, content)

    def without_private_ids(self, result: Result) -> Result:
        task = result.task
        if not numbering.shows_private_ids(task):
            return result
        ids = _test_ids(self.root / task.name, task) if result.partial else result.rnas.id
        if not ids:
            raise UserError(
                f"{self.result_path(task.name, result.model.name)}: it lacks some folds, so its private RNAs cannot be "
                "numbered without the task's structures; run that model again, or `bench remove` it"
            )
        return numbering.with_numbers(result, ids)

    def lock(self) -> FileLock:
        """Held while a result is put together, so that two runs cannot write theirs out of order."""
        return FileLock(self.root / ".lock")

    def result_path(self, task: str, model: str) -> Path:
        return self.root / task / f"{model}.json"

    def result_paths(self) -> list[Path]:
        return sorted(path for path in self.root.glob("*/*.json") if not path.name.startswith("."))

    def tasks(self) -> set[str]:
        """The tasks that have a result."""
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
        return _references_path(self.root / task.name, task)

    def references(self, task: TaskInfo) -> References | None:
        path = self.references_path(task)
        return load(path, References) if path.is_file() else None

    def predicted_path(self, result: Result) -> Path:
        return self.root / result.task.name / "structures" / "predicted" / f"{result.model.name}.json.gz"

    def predicted(self, result: Result) -> PredictedStructures | None:
        path = self.predicted_path(result)
        found = load(path, PredictedStructures) if path.is_file() else None
        return found if found and found.jobs == result.provenance.jobs else None

    def _study_folder(self, task: str, name: str) -> Path:
        """Audits and sweeps name RNAs, so once a task has been private they lie where git ignores them."""
        private = self.root / task / "structures" / name
        return private if private.is_dir() else self.root / task / name

    def audit_path(self, task: str, folds_hash: str) -> Path:
        return self._study_folder(task, "audit") / f"{folds_hash}.json.gz"

    def audit(self, task: TaskInfo) -> Audit | None:
        path = self.audit_path(task.name, task.folds_hash)
        found = load(path, Audit) if path.is_file() else None
        return found.model_copy(update={"id": numbering.numbers(len(found.id))}) if found and task.numbered else found

    @property
    def costs_path(self) -> Path:
        return self.root / "cost.json"

    def costs(self) -> dict[str, Cost]:
        """By model."""
        return load(self.costs_path, Costs).models if self.costs_path.is_file() else {}

    def sweep_path(self, sweep: Sweep) -> Path:
        return self._study_folder(sweep.task, "sweeps") / f"{sweep.name}.json.gz"

    def save_sweep(self, sweep: Sweep) -> Path:
        self.save(self.sweep_path(sweep), sweep)
        return self.sweep_path(sweep)

    def sweeps(self) -> list[Sweep]:
        folders = (self._study_folder(task.name, "sweeps") for task in sorted(self.root.glob("*")))
        return [load(path, Sweep) for folder in folders for path in sorted(folder.glob("*.json.gz"))]
