"""Types that every module shares."""

from typing import Any

import numpy.typing as npt
from pydantic import BaseModel, ConfigDict, ValidationError

Array = npt.NDArray[Any]


class InputError(ValueError):
    """A file or value of the user's is unusable. The message is one line that names the cause."""


class Config(BaseModel):
    """A group of settings: immutable, with unknown keys and non-finite numbers refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def explain(error: ValidationError, prefix: str = "") -> str:
    """One line that names each bad key of a failed validation, after `prefix`."""
    return "; ".join(
        f"{(prefix + '.'.join(map(str, problem['loc']))).rstrip('.')}: {problem['msg']}".lstrip(
            ": "
        )
        for problem in error.errors()
    )
