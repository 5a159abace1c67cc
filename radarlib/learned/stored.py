"""Checks on the parts of a stored tracker that only this package can read."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from radarlib.base import Array, Config, InputError, explain

C = TypeVar("C", bound=Config)


def checked_config(kind: type[C], fields: Mapping[str, Any], name: str) -> C:
    try:
        return kind(**fields)
    except ValidationError as error:
        raise InputError(f"the tracker is not usable: {explain(error, f'{name}.')}") from None


def checked_arrays(
    arrays: Mapping[str, Array], shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, Array]:
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape:
            raise InputError(f"the tracker has no array {name} of shape {shape}")
    return {name: arrays[name].astype(np.float32) for name in shapes}
