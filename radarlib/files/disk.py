"""Errors that name their file, and output that appears whole or not at all."""

import hashlib
import itertools
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from radarlib.base import InputError

DRAFT = ".partial-"  # then 12 hexadecimal digits; a running process holds the lock of that name


@contextmanager
def errors_named(path: Path, kinds: tuple[type[Exception], ...] = (InputError,)) -> Iterator[None]:
    """Turn an OSError, or an error of these `kinds`, into an InputError that starts with `path`."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except caught as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def unfinished_mark(path: Path) -> Path:
    """While this file exists, `path` is being recorded or was cut off, and may end in mid-frame."""
    return path.with_name(f"{path.name}.unfinished")


@contextmanager
def _locked(draft: Path, wait_s: float = 0) -> Iterator[bool]:
    """Whether the lock was free. The system releases it if this process dies."""
    lock = FileLock(draft.with_suffix(".lock"), wait_s)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        if lock.is_locked:
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()


def remove_abandoned(paths: Iterable[Path]) -> None:
    """Remove those of `paths` that are drafts or locks of runs that have died."""
    for path in paths:
        if re.fullmatch(rf"\{DRAFT}[0-9a-f]{{12}}", path.stem):
            with suppress(OSError), _locked(path) as abandoned:
                if abandoned:
                    shutil.rmtree(path.with_suffix(""))


@contextmanager
def reserved(path: Path, is_free: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """`path`, or NAME-2 and so on: the first that `is_free` and that no other run has reserved.

    By default `path` is a file that may be replaced, and the numbered ones may not.
    """
    stem, suffix = (path.name, "") if is_free else (path.stem, path.suffix)
    for number in itertools.count(1):
        choice = path.parent / f"{stem}-{number}{suffix}" if number > 1 else path
        key = hashlib.sha256(ascii(choice.name.casefold()).encode()).hexdigest()[:12]
        with errors_named(choice, ()), _locked(path.parent / f"{DRAFT}{key}") as ours:
            if ours and (is_free(choice) if is_free else number == 1 or not choice.exists()):
                yield choice
                return


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A draft folder whose content moves to `path` on success, and is removed on failure.

    If `path` exists, files of the same names are replaced and all others stay.
    """
    with errors_named(path, ()):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: is a file, but a folder is needed")
        with _draft(path if path.is_dir() else path.parent) as draft:
            yield draft
            if not path.is_dir():
                draft.rename(path)
                return
            for entry in sorted(draft.iterdir()):
                entry.replace(path / entry.name)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft file that replaces `path` on success, and is removed on failure."""
    with errors_named(path, ()), _draft(path.parent) as draft:
        yield draft / path.name
        (draft / path.name).replace(path)


@contextmanager
def _draft(parent: Path) -> Iterator[Path]:
    remove_abandoned(parent.glob(f"{DRAFT}*"))
    draft = parent / f"{DRAFT}{uuid.uuid4().hex[:12]}"
    with _locked(draft, wait_s=10):
        try:
            draft.mkdir()
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)
