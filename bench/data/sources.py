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
from typing import TYPE_CHECKING

from bench.cache import cache_dir
from bench.errors import UserError, failing
from bench.reading.file import File

if TYPE_CHECKING:
    from requests import Session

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

TIMEOUT_SECONDS = (5, 60)  # to connect, and to read
RETRIES = 5
BACKOFF_SECONDS = 1.0  # doubled for each retry, where the server sends no Retry-After
LONGEST_WAIT_SECONDS = 120
BUSY = (408, 429, 500, 502, 503, 504)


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
            with _patient_session() as session:  # the hub's client may not wait, and is slow to miss the network
                session.head(url, timeout=TIMEOUT_SECONDS)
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
        """The cached copy, fetched first if there is none."""
        import pooch

        pooch.get_logger().setLevel("WARNING")
        try:
            return Path(pooch.retrieve(url, sha256, path=cache_dir() / "downloads", downloader=_save))
        except (OSError, ValueError) as error:  # the second, if its hash is another
            raise self._missing(name, url, error) from None

    def _missing(self, name: str, url: str, error: Exception) -> UserError:
        target = self.data_dir / name if self.data_dir else f"DIR/{name}, and pass --data-dir DIR"
        return UserError(f"cannot fetch {name} ({_why_it_failed(error)}). Download {url} and save it as {target}")


def _member(archive: Path, name: str, opened: Callable[[Path], zipfile.ZipFile]) -> tuple[str, bytes] | None:
    damage = zipfile.BadZipFile, zlib.error
    with failing(f"{archive}: cannot read the archive", *damage, advice="remove it or fetch it again"):
        return (f"{archive}/{name}", opened(archive).read(name)) if name in opened(archive).namelist() else None


def _save(url: str, target: str, _: object) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    columns = TextColumn("Downloading {task.description}", markup=False), BarColumn(20), DownloadColumn()
    bar = Progress(*columns, console=Console(stderr=True))
    with _patient_session() as session, open(target, "wb") as stream:
        response = session.get(url, stream=True, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
        with bar:
            line = bar.add_task(url.rpartition("/")[2], total=int(response.headers.get("Content-Length", 0)) or None)
            for block in response.iter_content(1 << 16):
                bar.advance(line, stream.write(block))


def _patient_session() -> "Session":
    import requests
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    retry = Retry(
        total=RETRIES,
        connect=0,  # with no network, say so at once
        other=0,
        status_forcelist=BUSY,
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=LONGEST_WAIT_SECONDS,
        raise_on_status=False,
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _why_it_failed(error: BaseException) -> str:
    """The server's status if it sent one, and otherwise the kind of error."""
    for link in (error, error.__cause__):
        if (response := getattr(link, "response", None)) is not None:
            return f"HTTP status {response.status_code}"
    return "its SHA-256 is not that of the pinned file" if type(error) is ValueError else type(error).__name__
