"""Fetching a file into the cache, with patience for a server that is busy."""

from pathlib import Path
from typing import TYPE_CHECKING

from bench.cache import cache_dir

if TYPE_CHECKING:
    from requests import Session

CONNECT_SECONDS = 5
READ_SECONDS = 60
RETRIES = 5
BACKOFF_SECONDS = 1.0  # doubled for each retry, where the server sends no Retry-After
LONGEST_WAIT_SECONDS = 120
BUSY = (408, 429, 500, 502, 503, 504)


def download(url: str, sha256: str | None) -> Path:
    """The cached copy, fetched first if there is none. Raises OSError, or ValueError if its hash is another."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    return Path(pooch.retrieve(url, sha256, path=cache_dir() / "downloads", downloader=_save))


def wait_for(url: str) -> None:
    """Until its server is not busy. The hub's older clients do not wait, and all are slow to miss the network."""
    with _patient_session() as session:
        session.head(url, timeout=(CONNECT_SECONDS, READ_SECONDS))


def _save(url: str, target: str, _: object) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    columns = TextColumn("Downloading {task.description}", markup=False), BarColumn(20), DownloadColumn()
    bar = Progress(*columns, console=Console(stderr=True))
    with _patient_session() as session, open(target, "wb") as stream:
        response = session.get(url, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS))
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


def why_it_failed(error: BaseException) -> str:
    """The server's status if it sent one, and otherwise the kind of error."""
    for link in (error, error.__cause__):
        if (response := getattr(link, "response", None)) is not None:
            return f"HTTP status {response.status_code}"
    return "its SHA-256 is not that of the pinned file" if type(error) is ValueError else type(error).__name__
