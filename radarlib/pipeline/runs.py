"""Independent runs in parallel, each kept on disk under a digest of all that it depends on."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from pydantic import BaseModel
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from radarlib.base import Array
from radarlib.pipeline.imports import code_digest
from radarlib.pipeline.params import Execution, read_yaml

Result = dict[str, Array]


@cache
def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _describe(value: object) -> object:
    """What an argument contributes to a digest. A path stands for its content."""
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, np.ndarray | np.generic):
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, Path) and value.is_dir():
        return {path.name: path for path in sorted(value.iterdir())}
    if isinstance(value, Path):
        return _file_digest(value)
    raise TypeError(f"a run cannot take a {type(value).__name__} as an argument")


def run_path(function: Callable[..., Result], code: str, job: dict[str, Any]) -> Path:
    """Where a finished run is kept. DVC's temporary workspaces share the project's folder."""
    libraries = [version(name) for name in ("numpy", "numba", "keras", "cma")]
    text = json.dumps([code, libraries, job], default=_describe)
    name = f"{function.__name__}-{hashlib.sha256(text.encode()).hexdigest()[:24]}.npz"
    return Path(os.environ.get("DVC_ROOT", "."), "data", "runs", name)


def _check_code(module: str, code: str) -> None:
    if code_digest(module) != code:
        raise RuntimeError(f"the cluster has other code for {module} than the notebook")


@contextmanager
def _backend(module: str, code: str) -> Iterator[None]:
    execution = Execution(**read_yaml(Path("params.yaml")).get("execution", {}))
    if execution.dask_scheduler is None:
        with joblib.parallel_config("loky", n_jobs=execution.jobs, inner_max_num_threads=1):
            yield
    else:
        from distributed import Client

        with Client(execution.dask_scheduler) as client, joblib.parallel_config("dask", n_jobs=-1):
            # A scheduler that cannot import a job would leave joblib waiting for ever.
            client.run_on_scheduler(_check_code, module, code)
            yield


def _work(
    function: Callable[..., Result], code: str, job: dict[str, Any], path: Path
) -> tuple[Path, Result]:
    _check_code(function.__module__, code)
    with threadpool_limits(1):
        return path, function(**job)


def run_all(function: Callable[..., Result], jobs: Sequence[dict[str, Any]]) -> list[Result]:
    """`[function(**job) for job in jobs]`, running only those that are not on disk yet.

    `function` is defined in radarlib and returns named arrays. Its arguments are JSON values,
    configs, arrays and paths, which it only reads.
    """
    code = code_digest(function.__module__)
    _file_digest.cache_clear()
    paths = [run_path(function, code, job) for job in jobs]
    missing = {path: job for path, job in zip(paths, jobs, strict=True) if not path.exists()}
    kept = len(set(paths)) - len(missing)
    print(f"{function.__name__}: {kept} kept, {len(missing)} to run", file=sys.stderr)
    if missing:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        with _backend(function.__module__, code):
            finished = joblib.Parallel(return_as="generator_unordered", batch_size=1)(
                joblib.delayed(_work)(function, code, _absolute(job), path)
                for path, job in missing.items()
            )
            for path, result in tqdm(finished, function.__name__, len(missing), mininterval=2):
                partial = path.with_suffix(f".{os.getpid()}.partial.npz")
                np.savez(partial, allow_pickle=False, **result)
                partial.replace(path)
    return [dict(np.load(path)) for path in paths]


def _absolute(job: dict[str, Any]) -> dict[str, Any]:
    """Workers may run in another folder."""
    return {key: arg.resolve() if isinstance(arg, Path) else arg for key, arg in job.items()}
