"""Benchmark data that belongs to others: found where the operator put it, or downloaded and verified."""

import hashlib
import subprocess
import sys
import tempfile
import threading
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from green_agent.core.errors import BadRequest, RunFailed, one_line
from green_agent.environment import Environment

GITHUB_FILES = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Pin:
    size: int
    sha256: str


@dataclass(frozen=True)
class PinnedFiles(ABC):
    name: str
    _fetching: threading.Lock = field(default_factory=threading.Lock, repr=False, kw_only=True)

    origin: ClassVar[str]
    """What a machine must reach to download the files."""

    @property
    @abstractmethod
    def pins(self) -> Mapping[str, Pin]:
        """The files that are kept, by path."""

    @abstractmethod
    def _fill(self, folder: Path) -> None:
        """Download and verify the files, or raise `ValueError` or `OSError`."""

    def fetch(self) -> Path:
        """The data's folder. The first use downloads it."""
        environment = Environment()
        fetched = environment.home.expanduser() / "data" / self.name
        if environment.data and (supplied := environment.data.expanduser() / self.name).is_dir():
            return supplied
        with self._fetching:
            if not fetched.is_dir():
                self._install(fetched)
        return fetched

    def altered(self) -> list[str]:
        folder = self.fetch()
        return [
            path for path, pin in self.pins.items() if (folder / path).exists() and not _matches(folder / path, pin)
        ]

    def _install(self, target: Path) -> None:
        """Build the folder aside and rename it, so that it is either whole or absent."""
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetching-") as scratch:
                self._fill(folder := Path(scratch) / self.name)
                if not target.is_dir():  # Another process may have been quicker.
                    folder.rename(target)
        except (OSError, ValueError) as error:
            raise RunFailed(
                f"Could not fetch the {self.name} data: {one_line(error).rstrip('.')}. To supply it by hand, run "
                f"`green-agent data fetch {self.name}` on a machine that reaches {self.origin}, copy the folder that "
                f"it prints to DIR/{self.name} here, and set GREEN_AGENT_DATA=DIR."
            ) from None

    def _damaged(self, error: Exception) -> BadRequest:
        return BadRequest(f"The {self.name} data is incomplete or damaged: {error}")


@dataclass(frozen=True)
class Wheel(PinnedFiles):
    """One wheel, without its dependencies. It is never installed. pip fetches it, so the user's index is used."""

    origin = "a Python package index"

    file_name: str
    pin: Pin

    @property
    def pins(self) -> Mapping[str, Pin]:
        return {self.file_name: self.pin}

    def path(self) -> Path:
        return self.fetch() / self.file_name

    def read(self, member: str) -> str:
        try:
            with zipfile.ZipFile(self.path()) as wheel:
                return wheel.read(member).decode()
        except (OSError, KeyError, UnicodeError, zipfile.BadZipFile, zlib.error) as error:
            raise self._damaged(error) from None

    def _fill(self, folder: Path) -> None:
        project, version, *_ = self.file_name.split("-")
        options = "--quiet", "--no-input", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"
        command = [sys.executable, "-Pm", "pip", "download", *options, f"--dest={folder}", f"{project}=={version}"]
        pip = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if pip.returncode:
            raise ValueError("pip failed: " + pip.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: "))
        if not _matches(folder / self.file_name, self.pin):
            raise ValueError(f"{self.file_name} does not match its checksum")


@dataclass(frozen=True)
class DataSet(PinnedFiles):
    """Files of a GitHub repository at one commit."""

    origin = "GitHub"

    repository: str
    commit: str
    files: Mapping[str, Pin]
    """Kept at the repository's own paths."""
    sources: Mapping[str, Pin] = field(default_factory=dict)
    """Only read by `export`, then discarded."""
    export: Callable[[Path], None] | None = None
    """Derives more files from the downloaded ones, in the same folder."""

    @property
    def pins(self) -> Mapping[str, Pin]:
        return self.files

    def read(self, path: str) -> str:
        file = self.fetch() / path
        try:
            return file.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise self._damaged(error) from None

    def _fill(self, folder: Path) -> None:
        import httpx

        try:
            self._download(folder, Environment().data_mirror or GITHUB_FILES)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ValueError(error) from None
        if self.export:
            self.export(folder)
        _discard(folder, self.sources)

    def _download(self, folder: Path, host: str) -> None:
        import httpx
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress

        pins = {**self.files, **self.sources}
        console = Console(stderr=True)
        progress = Progress(f"Fetching {self.name}", BarColumn(), DownloadColumn(), console=console, transient=True)
        progress.disable = not console.is_terminal
        bar = progress.add_task("", total=sum(pin.size for pin in pins.values()))

        def download(path: str) -> None:
            file = folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            url = f"{host.rstrip('/')}/{self.repository}/{self.commit}/{path}"
            with client.stream("GET", url) as response, file.open("wb") as output:
                if response.is_error:
                    raise ValueError(f"HTTP {response.status_code} for {path}")
                for chunk in response.iter_bytes():
                    progress.advance(bar, output.write(chunk))
                    if output.tell() > pins[path].size:
                        break
            if not _matches(file, pins[path]):
                raise ValueError(f"{path} does not match its checksum")

        with progress, httpx.Client(timeout=30, follow_redirects=True) as client, ThreadPoolExecutor(8) as pool:
            list(pool.map(download, pins))


def read_pins(table: str) -> dict[str, Pin]:
    """Pins from lines of `SHA-256 size path`."""
    return {path: Pin(int(size), sha256) for sha256, size, path in map(str.split, table.splitlines())}


def _matches(file: Path, pin: Pin) -> bool:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == pin.sha256


def _discard(folder: Path, paths: Mapping[str, Pin]) -> None:
    for path in paths:
        (folder / path).unlink()
    for directory in sorted((entry for entry in folder.rglob("*") if entry.is_dir()), reverse=True):
        if not any(directory.iterdir()):
            directory.rmdir()
