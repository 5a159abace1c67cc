"""The decorators that compile a function with Numba."""

from radarlib.core.compile_cache import F, compile_cached


def jit(function: F) -> F:
    """Compile `function` with exact floating-point rules."""
    return compile_cached(function, error_model="numpy")


def jit_fast(function: F) -> F:
    """Compile `function`, letting sums be reordered so that loops vectorise. NaN still works."""
    fastmath = {"reassoc", "contract", "arcp", "nsz"}
    return compile_cached(function, error_model="numpy", fastmath=fastmath)
