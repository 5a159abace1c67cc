"""Which of radarlib's source files a piece of code needs, and a digest of them."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]

# These move values and results about, and cannot change a number.
PLUMBING = {"radarlib.pipeline.imports", "radarlib.pipeline.params", "radarlib.pipeline.runs"}


def imported_names(source: str) -> Iterator[str]:
    """The dotted name of everything that `source` imports, at any depth."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def source_files(modules: Iterable[str]) -> list[Path]:
    """The files of those `modules` that are radarlib's, and of all that they import in turn."""
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if not name.startswith("radarlib.") or name in PLUMBING:
            continue
        stem = ROOT.joinpath(*name.split("."))
        for path in (stem.with_suffix(".py"), stem / "__init__.py"):
            if path.is_file() and path not in found:
                found.add(path)
                waiting.extend(imported_names(path.read_text(encoding="utf-8")))
    return sorted(found)


def code_digest(module: str) -> str:
    """Changes with the code behind `module`, but not with its comments or layout."""
    trees = (ast.dump(ast.parse(path.read_bytes())) for path in source_files([module]))
    return hashlib.sha256("".join(trees).encode()).hexdigest()
