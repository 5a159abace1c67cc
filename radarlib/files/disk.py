"""Errors that name their file, and folders that appear whole."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radarlib.base import InputError


@contextmanager
def errors_named(path: Path) -> Iterator[None]:
    """Put the name of `path` in front of whatever goes wrong with it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A draft folder whose content moves to `path` on success, and vanishes on failure.

    If `path` exists, files of the same names are replaced and all others stay.
    """
    exists = path.is_dir()
    draft = (path if exists else path.parent) / f".partial-{uuid.uuid4().hex[:12]}"
    with errors_named(path):
        if path.exists() and not exists:
            raise InputError("is a file, but a folder is needed")
        draft.mkdir(parents=True)
    try:
        yield draft
        if exists:
            for entry in list(draft.iterdir()):
                entry.replace(path / entry.name)
        else:
            draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
