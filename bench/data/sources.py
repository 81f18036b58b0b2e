"""The pinned public files: found in the data folder if it has them, otherwise downloaded once."""

import hashlib
import json
import tomllib
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from pathlib import Path, PurePosixPath

from bench.data.downloads import download, wait_for, why_it_failed
from bench.errors import UserError, failing
from bench.reading.file import File

HUB_DATASET = "genbio-ai/rna-secondary-structure-prediction"
HUB_REVISION = "4aaf6b325b2132cf73efd2ae0bff499113d18be4"
HUB_FILE = "rna_ss_data.zip"

GITHUB = "https://raw.githubusercontent.com"
GITHUB_ARCHIVES = "https://codeload.github.com"
_DECLARED = tomllib.loads(files("bench.data").joinpath("sources.toml").read_text(encoding="utf-8"))
COMMITS: dict[str, str] = _DECLARED["commits"]
PUBLIC_TRAINING_SETS: dict[str, str] = _DECLARED["training_sets"]
# Hundreds of requests for small files would meet GitHub's rate limit, so these come as one archive of the commit.
FETCHED_WHOLE = {"jaswindersingh2/SPOT-RNA-2D"}


def pinned(repository: str) -> str:
    return f"{repository}@{COMMITS[repository]}"


@cache
def upstream_hashes() -> dict[str, str]:
    """SHA-256 of each file we use from GitHub, by `<owner>/<repo>/<path>`."""
    hashes: dict[str, str] = json.loads(files("bench.data").joinpath("upstream_sha256.json").read_bytes())
    return hashes


def pinned_files(*patterns: str) -> list[str]:
    """The names of the pinned files that match any of these shell patterns."""
    return [name for name in upstream_hashes() if any(fnmatchcase(name, pattern) for pattern in patterns)]


@dataclass(frozen=True)
class Sources:
    data_dir: Path | None = None

    def __post_init__(self) -> None:
        if self.data_dir is not None and self.data_dir.is_file():
            raise UserError(f"{self.data_dir}: the data folder is a file; name the folder that holds it")

    def hub_archive(self) -> Path:
        if local := self._local(HUB_FILE):
            return local
        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(HUB_DATASET, HUB_FILE, revision=HUB_REVISION, repo_type="dataset")
        if isinstance(cached, str):
            return Path(cached)
        url = hub.hf_hub_url(HUB_DATASET, HUB_FILE, repo_type="dataset", revision=HUB_REVISION)
        try:
            wait_for(url)
            return Path(hub.hf_hub_download(HUB_DATASET, HUB_FILE, repo_type="dataset", revision=HUB_REVISION))
        except Exception as error:  # the hub client's errors have no common base
            raise self._missing(HUB_FILE, url, error) from None

    def upstream(self, name: str) -> File:
        (file,) = self.upstream_files([name])
        return file

    def upstream_files(self, names: Iterable[str]) -> Iterator[File]:
        """Each one is checked against its pinned hash, wherever it comes from."""
        with ExitStack() as stack:
            opened = cache(lambda path: stack.enter_context(zipfile.ZipFile(path)))
            for name in names:
                label, data = self._read(name, opened)
                if hashlib.sha256(data).hexdigest() != upstream_hashes()[name]:
                    raise UserError(f"{label}: its SHA-256 is not that of the pinned file; remove it or fetch it again")
                yield File(label, PurePosixPath(name), data, contained=False)

    def _local(self, name: str) -> Path | None:
        return self.data_dir / name if self.data_dir and (self.data_dir / name).is_file() else None

    def _read(self, name: str, opened: Callable[[Path], zipfile.ZipFile]) -> tuple[str, bytes]:
        """A label for messages, and the content."""
        if loose := self._local(name):
            return str(loose), loose.read_bytes()
        if (bundle := self._local("upstream.zip")) and (found := _member(bundle, name, opened)):
            return found
        owner, project, path = name.split("/", 2)
        repository = f"{owner}/{project}"
        commit = COMMITS[repository]
        if repository not in FETCHED_WHOLE:
            url = f"{GITHUB}/{repository}/{commit}/{path}"
            return url, self._download(name, url, upstream_hashes()[name]).read_bytes()
        # GitHub does not promise an archive's bytes, so its files are pinned and it is not.
        folder, url = f"{project}-{commit}", f"{GITHUB_ARCHIVES}/{repository}/zip/{commit}"
        archive = self._local(f"{folder}.zip") or self._download(f"{folder}.zip", url, None)
        if found := _member(archive, f"{folder}/{path}", opened):
            return found
        raise UserError(f"{archive}: it lacks {folder}/{path}; remove it or fetch it again")

    def _download(self, name: str, url: str, sha256: str | None) -> Path:
        try:
            return download(url, sha256)
        except (OSError, ValueError) as error:
            raise self._missing(name, url, error) from None

    def _missing(self, name: str, url: str, error: Exception) -> UserError:
        target = self.data_dir / name if self.data_dir else f"DIR/{name}, and pass --data-dir DIR"
        return UserError(f"cannot fetch {name} ({why_it_failed(error)}). Download {url} and save it as {target}")


def _member(archive: Path, name: str, opened: Callable[[Path], zipfile.ZipFile]) -> tuple[str, bytes] | None:
    damage = zipfile.BadZipFile, zlib.error
    with failing(f"{archive}: cannot read the archive", *damage, advice="remove it or fetch it again"):
        return (f"{archive}/{name}", opened(archive).read(name)) if name in opened(archive).namelist() else None
