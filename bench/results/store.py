"""The results folder. Every write is atomic, and nothing finished is ever deleted."""

import gzip
import json
import zlib
from contextlib import suppress
from functools import lru_cache
from glob import escape
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast

from filelock import FileLock
from pydantic import ValidationError
from pydantic_core import from_json

from bench.atomic import write_atomically
from bench.errors import Damaged, UserError
from bench.results import numbering, packing
from bench.results.migrations import migrate
from bench.results.packing import Content
from bench.results.records import Audit, Cost, Costs, JobRecord, PredictedStructures, References, SharedColumns, Sweep
from bench.results.schema import FORMAT_VERSION, Result, Stored, TaskInfo

StoredT = TypeVar("StoredT", bound=Stored)

_PACKAGE = Path(__file__).parents[1]
# The results that come with bench. setup.py copies them into a wheel; an editable install reads them in the clone.
REFERENCE_FOLDER = next(filter(Path.is_dir, [_PACKAGE / "reference_results"]), _PACKAGE.parent / "results")

_IGNORED = """\
# Third parties' structures, under their own licences. `bench restore` puts them back.
structures/
.lock
.*.tmp
"""


def load(path: Path, schema: type[StoredT], *, with_ids: bool = True) -> StoredT:
    """A stored file of any released format, whole. Raises `Damaged` if it cannot be read.

    A numbered result gets its RNAs' ids back if the task's references are here, unless `with_ids` is false.
    """
    parse = _parsed_once if schema in (References, SharedColumns) else _parsed
    try:
        stored: StoredT = parse(path, path.read_bytes(), schema)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, fault['loc'])) or 'content'}: {fault['msg']}") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise _damaged(path, f"cannot read it ({error})") from None
    if with_ids and isinstance(stored, Result) and stored.task.numbered:
        ids = Store(path.absolute().parent.parent).test_ids(stored.task)
        return cast(StoredT, numbering.with_ids(stored, ids)) if ids else stored
    return stored


def _parsed(path: Path, data: bytes, schema: type[Stored]) -> Any:
    content = from_json(gzip.decompress(data) if path.suffix == ".gz" else data)
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise _damaged(path, "not a file that bench wrote (it has no format_version)")
    if not 1 <= version <= FORMAT_VERSION:
        fault = "too old for any release" if version < 1 else "too new for this bench, so upgrade it"
        raise UserError(f"{path}: format {version} is {fault}; it reads formats 1 to {FORMAT_VERSION}")
    if packing.SHARED in content:
        packing.put_back_columns(content, _shared_columns(path, str(content.pop(packing.SHARED))))
    with suppress(AttributeError, KeyError, TypeError):  # a damaged file; the schema says how
        migrate(content, schema)
    return schema.model_validate(content)


_parsed_once = lru_cache(maxsize=4)(_parsed)  # for the files that every result of a task asks for


def _shared_columns(path: Path, name: str) -> Content:
    """A result on a built-in task opens even if it was copied alone, since bench comes with the shared columns."""
    beside = path.parent / "rnas" / Path(name).name
    found = next(filter(Path.is_file, chain([beside], REFERENCE_FOLDER.glob(f"*/rnas/{escape(beside.name)}"))), beside)
    if shared := _intact(found):
        return shared.rnas
    advice = "copy it from where the result came from, or let `bench run-all` write it again"
    raise Damaged(f"{path}: its list of RNAs, {found}, is {'damaged' if found.exists() else 'missing'}; {advice}")


def _intact(path: Path) -> SharedColumns | None:
    """None unless the file holds just what its name stands for."""
    with suppress(UserError):
        return shared if (shared := load(path, SharedColumns)).file_name == path.name else None
    return None


def readable(path: Path, *, with_ids: bool = True) -> Result | None:
    """The result there. None if there is none, or if it is damaged."""
    with suppress(UserError):
        return load(path, Result, with_ids=with_ids)
    return None


def _damaged(path: Path, cause: str) -> Damaged:
    made_by_a_run = {"folds", "structures", "audit"}.intersection(path.parts[-4:-1]) and path.suffix == ".gz"
    return Damaged(f"{path}: {cause}" + ("; `bench run-all --force` writes it again" if made_by_a_run else ""))


class Store:
    def __init__(self, root: Path) -> None:
        if root.is_file():
            raise UserError(f"{root}: the results folder is a file")
        self.root = root
        self.costs_path = root / "cost.json"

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
            columns, own = packing.take_columns(content)
            shared = SharedColumns(rnas=columns)
            name = f"rnas/{shared.file_name}"
            if not _intact(path.parent / name):  # another zlib would give git other bytes
                self.save(path.parent / name, shared)
            content |= {packing.SHARED: name, packing.OWN: own}
        # One top-level key to a line: small, yet a diff shows which part changed.
        lines = (f'"{key}":{json.dumps(one, separators=(",", ":"), allow_nan=False)}' for key, one in content.items())
        data = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
        write_atomically(path, gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data)

    def without_private_ids(self, result: Result) -> Result:
        task = result.task
        if not numbering.shows_private_ids(task):
            return result
        if not (ids := self.test_ids(task) if result.partial else result.rnas.id):
            raise UserError(
                f"{self.result_path(task.name, result.model.name)}: it lacks some folds, so its private RNAs cannot be "
                "numbered without the task's structures; run that model again, or `bench remove` it"
            )
        return numbering.with_numbers(result, ids)

    def test_ids(self, task: TaskInfo) -> list[str]:
        """The ids of the whole test set. Empty unless its references are here, and whole."""
        with suppress(UserError):
            return load(self.references_path(task), References).id
        return []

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

    def costs(self) -> dict[str, Cost]:
        """By model."""
        return load(self.costs_path, Costs).models if self.costs_path.is_file() else {}

    def sweep_path(self, sweep: Sweep) -> Path:
        return self._study_folder(sweep.task, "sweeps") / f"{sweep.name}.json.gz"

    def sweeps(self) -> list[Sweep]:
        folders = (self._study_folder(task.name, "sweeps") for task in sorted(self.root.glob("*")))
        return [load(path, Sweep) for folder in folders for path in sorted(folder.glob("*.json.gz"))]
