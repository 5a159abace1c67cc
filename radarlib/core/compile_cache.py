"""Numba's compiler with a disk cache that never runs stale or damaged code, and is never required.

Numba's own cache misses changes to a callee or a constant in another file, falls back to
__pycache__, and raises on a damaged or read-only one.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, codegen, compiler, registry, serialize

F = TypeVar("F", bound=Callable[..., Any])
CHECKSUM_BYTES = 32


def compile_cached(function: F, **options: Any) -> F:
    """Like `numba.njit(function, nogil=True, cache=True, **options)`."""
    if vars(numba.config)["DISABLE_JIT"]:
        return function
    options |= {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}
    return cast(F, _Kernel(function, options))


class _Kernel(registry.CPUDispatcher):
    """Python calls this. Compiled code calls `_callee`, which is quicker to compile."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._callee = registry.CPUDispatcher(function, {}, options, _CalleeCompiler)
        super().__init__(function, {}, options)
        self._cache = _Cache(self)

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self._callee)


class _CalleeLibrary(codegen.JITCodeLibrary):
    """LLVM code that is optimised and turned into machine code only as part of its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CalleeCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        state = self.state  # as options, these flags would recompile NumPy's functions for callees
        state.flags.no_cpython_wrapper = state.flags.no_compile = True
        state.library = _CalleeLibrary(state.targetctx.codegen(), state.func_id.func_name)
        return super().define_pipelines()

    def compile_extra(self, function: Any) -> Any:
        result = super().compile_extra(function)
        handle = [function].copy  # Numba files code under a builtin, which nobody calls here
        result.target_context.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)


class _Cache(caching.NullCache):
    """A file for each signature, named after all that decides its code. A checksum leads."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def _path(self, signature: Any) -> Path:
        target = sys.version, numba.__version__, self._kernel.targetctx.codegen().magic_tuple()
        switches = [getattr(numba.config, name) for name in ("OPT", "BOUNDSCHECK")]
        key = repr([target, switches, str(signature), *_definition(self._kernel)])
        folder = os.getenv("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("radarlib")
        return Path(folder, f"{self._kernel.__name__}-{_checksum(key.encode()).hex()[:32]}.nbc")

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            stored = self._path(signature).read_bytes()
            checksum, data = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == _checksum(data):
                return compiler.CompileResult._rebuild(context, *pickle.loads(data))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that only this process can use
            return
        path, data = self._path(signature), serialize.dumps(result._reduce())
        with suppress(OSError):  # a reader rejects a half-written file by its checksum
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_checksum(data) + data)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _definition(value: Any, namespace: Any = None, callers: Any = ()) -> Iterator[Any]:
    """A kernel's options and bytecode, its callees', and the constants that they read."""
    if isinstance(value, _Kernel):
        if value in callers:  # a `predict` that calls `ukf.predict` seems to name itself
            return
        function, options = value.py_func, value.targetoptions
        yield sorted((k, sorted(v) if isinstance(v, set) else v) for k, v in options.items())
        yield function.__module__, function.__defaults__
        for part in (function.__code__, *(c.cell_contents for c in function.__closure__ or ())):
            yield from _definition(part, function.__globals__, (*callers, value))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        named = [namespace.get(name) for name in value.co_names]
        modules = [vars(module) for module in named if isinstance(module, ModuleType)]
        named += [module.get(name) for module in modules for name in value.co_names]
        for part in (*value.co_consts, *named):
            yield from _definition(part, namespace, callers)
    elif not isinstance(value, ModuleType):
        yield getattr(value, "__name__", "") if callable(value) else pickle.dumps(value)
