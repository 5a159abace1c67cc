"""A digest of the code that a function uses, and of the libraries that it runs on.

It covers the functions, classes and constants of radarlib that the function reaches by name, at any
depth. Docstrings, comments, layout, the annotations of functions and unused methods are left out.
"""

import ast
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

ROOT = Path(__file__).parents[2]
LIBRARIES = ("numpy", "scipy", "numba", "cma", "gymnasium", "tensorflow", "tensorflow-cpu")
PLUMBING = ("radarlib.core.compile_cache.", "radarlib.pipeline.params.")  # these change no number
PLAIN_DECORATORS = {"property", "cached_property", "classmethod", "staticmethod"}


class Module:
    """A source file's imports, and its top-level statements by the names that they define."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, tree = name, ast.parse(path.read_bytes())
        self.imports: dict[str, str] = {}  # a local name: its dotted one
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imports |= {(a.asname or a.name): prefix + a.name for a in node.names}
            if isinstance(node, ast.FunctionDef):
                node.returns = None
            if isinstance(node, ast.arg):
                node.annotation = None
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body = node.body[ast.get_docstring(node) is not None :]
        self.statements: dict[str, list[ast.stmt]] = defaultdict(list)  # "" has those run anyway
        for statement in tree.body:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                for defined in _defined_names(statement) or [""]:
                    self.statements[defined].append(statement)

    def dotted(self, node: ast.AST) -> str:
        """The full name of what an expression such as `ukf.predict` refers to, or else ""."""
        if isinstance(node, ast.Attribute) and (owner := self.dotted(node.value)):
            return f"{owner}.{node.attr}"
        if isinstance(node, ast.Name):
            own = f"{self.name}.{node.id}" if node.id in self.statements else ""
            return self.imports.get(node.id, own)
        return ""

    def without_unused_methods(self, statement: ast.stmt, used: set[str]) -> ast.stmt:
        """A class that extends a library's keeps every method, as the library may call any."""
        if not isinstance(statement, ast.ClassDef):
            return statement
        if not all(
            self.dotted(base).startswith(("radarlib.", "typing.")) for base in statement.bases
        ):
            return statement
        trimmed = copy(statement)
        trimmed.body = [
            member
            for member in statement.body
            if not isinstance(member, ast.FunctionDef)
            or member.name in used
            or member.name.startswith(("__", "model_"))
            or {ast.unparse(decorator) for decorator in member.decorator_list} - PLAIN_DECORATORS
        ]
        return trimmed


def _defined_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


@cache
def _module(name: str) -> Module | None:
    stem = ROOT.joinpath(*name.split("."))
    found = [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]
    return Module(name, found[0]) if found else None


def _reach(names: Iterable[str], used: set[str]) -> Iterator[tuple[str, str]]:
    """The module and the text of all that `names` lead to. Adds its attribute names to `used`."""
    waiting, done = list(names), set()
    while waiting:
        name = waiting.pop()
        if name in done or name.startswith(PLUMBING):
            continue
        done.add(name)
        if not name.startswith("radarlib."):
            yield "", name
            continue
        owner, _, defined = name.rpartition(".")
        if module := _module(owner):
            waiting += [f"{owner}.", module.imports.get(defined, "")]
            for whole in module.statements.get(defined, []):
                statement = module.without_unused_methods(whole, used)
                yield owner, ast.unparse(statement)
                for node in ast.walk(statement):
                    waiting.append(module.dotted(node))
                    if isinstance(node, ast.Attribute | ast.Constant):
                        used.add(node.attr if isinstance(node, ast.Attribute) else str(node.value))


def used_code(names: Iterable[str], methods: Iterable[str] = ()) -> set[tuple[str, str]]:
    """The module and text of each statement that the dotted `names` need, with these `methods`."""
    names, used, before = list(names), set(methods), None
    while used != before:
        before = set(used)
        code = set(_reach(names, used))
    return code


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return ""


@cache
def code_digest(*names: str) -> str:
    """Changes with whatever can change the results of the code with these dotted `names`."""
    libraries = [*filter(None, map(_version, LIBRARIES)), os.getenv("TF_ENABLE_ONEDNN_OPTS", "1")]
    texts = sorted(text for _, text in used_code(names))
    return hashlib.sha256("\n".join(libraries + texts).encode()).hexdigest()
