"""Where an encoder comes from: a folder, one commit on the hub, or an architecture with no files at all."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.errors import UserError, failing
from bench.hashing import digest, digest_path, texts_in

# What config.json calls each size, from one architecture to another.
_DEPTH_KEYS = ("encoder_layers", "num_hidden_layers", "num_layers", "n_layers", "n_layer")
_WIDTH_KEYS = ("hidden_size", "d_model", "dim", "n_embd")
_DESCRIPTIONS = {".json", ".txt", ".model", ".py"}  # the files of a configuration, a tokenizer and their code
_BORROWED = re.compile(r"(.+)--(\w+)\.\w+")


@dataclass
class Checkpoint:
    """Reads small files only, each of them once, and imports neither torch nor transformers."""

    id: str
    folder: Path | None = None
    revision: str | None = None
    architecture: dict[str, Any] | None = None  # stands in for config.json; then no file is read

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.architecture or _read(self._config_file)

    @cached_property
    def tokenizer_config(self) -> dict[str, Any]:
        return {} if self.architecture else _read(self._file("tokenizer_config.json", self.commit))

    @property
    def commit(self) -> str | None:
        return None if self.folder or self.architecture else self._config_file.parent.name

    @property
    def depth(self) -> int | None:
        """The number of the last layer, if the configuration states it."""
        return self._size(_DEPTH_KEYS)

    @cached_property
    def fingerprint(self) -> str:
        if self.architecture:
            return "no checkpoint"
        own = f"files {digest_path(self.folder)}" if self.folder else f"{self.id}@{self.commit}"
        return f"{own} code {digest(borrowed)}" if (borrowed := self._borrowed_code()) else own

    @cached_property
    def design(self) -> str:
        """Names everything but the weights."""
        origin = self.id
        if self.folder:
            files = sorted(path for path in self.folder.iterdir() if path.suffix in _DESCRIPTIONS)
            origin = digest([digest_path(path) for path in files if not path.name.endswith(".index.json")])
        return f"{self.config.get('model_type')} {self.depth} x {self._size(_WIDTH_KEYS)} ({origin})"

    def bytes_to_download(self) -> int:
        """Of the weights that transformers would choose, less those that are here already."""
        for name in ("model.safetensors", "pytorch_model.bin"):
            if whole := self._from_hub(name, self.commit, dry_run=True):
                files = [whole]
            else:
                shards = set(_read(self._file(f"{name}.index.json", self.commit)).get("weight_map", {}).values())
                files = [self._from_hub(shard, self.commit, dry_run=True) for shard in shards]
            if files:
                return sum(file.file_size for file in files if file.will_download)
        raise UserError(f"{self.id} has no weights file")

    def _borrowed_code(self) -> list[str]:
        """What it loads from elsewhere, which `auto_map` writes as "repository--module.Class"."""
        classes = texts_in([self.config.get("auto_map"), self.tokenizer_config.get("auto_map")])
        found = []
        for source, module in sorted({match.groups() for one in classes if (match := _BORROWED.fullmatch(one))}):
            if Path(source).is_dir():
                found += [digest_path(file) for file in sorted(Path(source).glob("*.py"))]
            elif file := Checkpoint(source)._file(f"{module}.py", None):
                found.append(f"{source}@{file.parent.name}")
        return found

    def _size(self, keys: tuple[str, ...]) -> int | None:
        return next((self.config[key] for key in keys if isinstance(self.config.get(key), int)), None)

    @cached_property
    def _config_file(self) -> Path:
        path = self._file("config.json", self.revision)
        if path is None:
            raise UserError(f"{self.id}: no config.json, so it is not a transformers checkpoint")
        return path

    def _file(self, name: str, revision: str | None) -> Path | None:
        if self.folder:
            return self.folder / name if (self.folder / name).is_file() else None
        path = self._from_hub(name, revision)
        return Path(path) if path else None

    def _from_hub(self, name: str, revision: str | None, **options: Any) -> Any:
        """None if the repository has no such file."""
        import huggingface_hub as hub
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        try:
            return hub.hf_hub_download(self.id, name, revision=revision, **options)
        except Exception as error:  # the hub client's errors have no common base
            if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
                return None
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise UserError(f"{self.id} is not a folder, and the hub did not give it ({cause})") from None


def _read(path: Path | None) -> dict[str, Any]:
    with failing(f"{path}: not valid JSON", ValueError, TypeError):
        return dict(json.loads(path.read_bytes())) if path else {}
