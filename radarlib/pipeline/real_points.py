"""Fetches the real point clouds, which have no open licence and so are not in this repository."""

import csv
import hashlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from radarlib.base import InputError
from radarlib.files.disk import whole_file

SOURCES = Path(__file__).with_suffix(".csv")
CACHE = Path("data", "real_points")
HOST = "https://github.com"
TIMEOUT_S = 300  # of one git command


class Unavailable(InputError):
    """The real data is not here, and cannot be fetched."""


class RealFile(NamedTuple):
    """Some of the original files have people's names, so they are found by git's blob id."""

    path: str
    repository: str
    commit: str
    blob: str

    def is_in(self, folder: Path) -> bool:
        if not (folder / self.path).is_file():
            return False
        data = (folder / self.path).read_bytes()
        return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() == self.blob


def real_files() -> list[RealFile]:
    with SOURCES.open(newline="") as file:
        return [RealFile(**row) for row in csv.DictReader(file)]


def _git(folder: str, *arguments: str) -> bytes:
    command, quiet = ["git", f"--git-dir={folder}", *arguments], {"GIT_TERMINAL_PROMPT": "0"}
    return subprocess.run(
        command, env=os.environ | quiet, capture_output=True, check=True, timeout=TIMEOUT_S
    ).stdout


def fetch(files: Sequence[RealFile], cache: Path, host: str) -> None:
    """Put those of `files` into `cache` that are missing or damaged there, and no others."""
    missing = [file for file in files if not file.is_in(cache)]
    for (repository, commit), wanted in groupby(missing, lambda f: (f.repository, f.commit)):
        with tempfile.TemporaryDirectory() as clone:
            try:
                _git(clone, "init", "--bare")
                _git(clone, "remote", "add", "origin", f"{host}/{repository}")
                _git(clone, "fetch", "--depth=1", "--filter=blob:none", "origin", commit)
                for file in wanted:  # git fetches a blob when it is first read, and checks it
                    (cache / file.path).parent.mkdir(parents=True, exist_ok=True)
                    with whole_file(cache / file.path) as draft:
                        draft.write_bytes(_git(clone, "cat-file", "blob", file.blob))
            except (OSError, subprocess.SubprocessError) as error:
                said = (getattr(error, "stderr", None) or b"").decode(errors="replace") or error
                cause = " ".join(str(said).split())
                raise Unavailable(f"{repository} cannot be fetched: {cause:.200}") from None


def real_folder(files: Sequence[RealFile], cache: Path = CACHE, host: str = HOST) -> Path:
    """A folder with checked copies of all `files`: RADARLIB_SHARED's, or else the cache."""
    shared = os.environ.get("RADARLIB_SHARED")
    if shared and all(file.is_in(Path(shared, "points")) for file in files):
        return Path(shared, "points")
    fetch(files, cache, host)
    return cache
