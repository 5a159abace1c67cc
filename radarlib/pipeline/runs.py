"""Independent runs in parallel, each kept on disk under a digest of all that it depends on."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from pydantic import BaseModel
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from radarlib.base import Array
from radarlib.pipeline.digest import code_digest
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


def _code_names(value: object) -> set[str]:
    """The dotted names of the functions and configs' classes in `value`, at any depth."""
    if isinstance(value, dict | list | tuple):
        return set().union(*map(_code_names, value.values() if isinstance(value, dict) else value))
    code: Any = type(value) if isinstance(value, BaseModel) else value
    return {f"{code.__module__}.{code.__name__}"} if callable(code) else set()


class Run(NamedTuple):
    """One call of a function, with the digest of its code."""

    function: Callable[..., Result]
    job: dict[str, Any]
    names: list[str]
    code: str

    @classmethod
    def of(cls, function: Callable[..., Result], job: dict[str, Any]) -> "Run":
        names = sorted(_code_names([function, job]))
        return cls(function, _absolute(job), names, code_digest(*names))

    def path(self) -> Path:
        """Where it is kept once finished. DVC's temporary workspaces share the project's folder."""
        text = json.dumps([self.code, self.job], default=_describe)
        name = f"{self.function.__name__}-{hashlib.sha256(text.encode()).hexdigest()[:24]}.npz"
        return Path(os.environ.get("DVC_ROOT", "."), "data", "runs", name)


def _check_code(names: list[str], code: str) -> None:
    if code_digest(*names) != code:
        raise RuntimeError("the cluster has other code or libraries than the notebook")


@contextmanager
def _backend(run: Run) -> Iterator[None]:
    execution = Execution(**read_yaml(Path("params.yaml")).get("execution", {}))
    if execution.dask_scheduler is None:
        with joblib.parallel_config("loky", n_jobs=execution.jobs, inner_max_num_threads=1):
            yield
    else:
        from distributed import Client

        with Client(execution.dask_scheduler) as client, joblib.parallel_config("dask", n_jobs=-1):
            # A scheduler that cannot import a job would leave joblib waiting for ever.
            client.run_on_scheduler(_check_code, run.names, run.code)
            yield


def _work(run: Run, path: Path) -> tuple[Path, Result]:
    _check_code(run.names, run.code)
    with threadpool_limits(1):
        return path, run.function(**run.job)


def run_all(function: Callable[..., Result], jobs: Sequence[dict[str, Any]]) -> list[Result]:
    """`[function(**job) for job in jobs]`, running only those that are not on disk yet.

    `function` is defined in radarlib and returns named arrays. Its arguments are JSON values,
    configs, arrays and paths, which it only reads.
    """
    _file_digest.cache_clear()
    runs = [Run.of(function, job) for job in jobs]
    paths = [run.path() for run in runs]
    missing = {path: run for path, run in zip(paths, runs, strict=True) if not path.exists()}
    kept = len(set(paths)) - len(missing)
    print(f"{function.__name__}: {kept} kept, {len(missing)} to run", file=sys.stderr)
    if missing:
        with _backend(runs[0]):
            finished = joblib.Parallel(return_as="generator_unordered", batch_size=1)(
                joblib.delayed(_work)(run, path) for path, run in missing.items()
            )
            for path, result in tqdm(finished, function.__name__, len(missing), mininterval=2):
                save_arrays(path, result)
    return [dict(np.load(path)) for path in paths]


def committed(path: Path, runs: Sequence[Run], compute: Callable[[], Result]) -> Result:
    """The result in `path`. It is computed again only if the digests of the `runs` have changed."""
    digest = " ".join(run.path().stem for run in runs)
    if not path.exists() or np.load(path)["digest"] != digest:
        save_arrays(path, compute() | {"digest": np.array(digest)})
    return dict(np.load(path))


def save_arrays(path: Path, arrays: Result) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial.npz")
    np.savez(partial, allow_pickle=False, **arrays)
    partial.replace(path)


def _absolute(job: dict[str, Any]) -> dict[str, Any]:
    """Workers may run in another folder."""
    return {key: arg.resolve() if isinstance(arg, Path) else arg for key, arg in job.items()}
