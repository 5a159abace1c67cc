"""The operations that our networks are made of, so that each is written once.

A network takes an `Ops`: NUMPY when it tracks or drives, and `backend.TENSORFLOW` when it learns.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from radarlib.base import Array

Tensor = Any


class Ops(NamedTuple):
    relu: Callable[[Tensor], Tensor]
    tanh: Callable[[Tensor], Tensor]
    reshape: Callable[[Tensor, Sequence[int]], Tensor]
    transpose: Callable[[Tensor, Sequence[int]], Tensor]
    concat: Callable[[Sequence[Tensor], int], Tensor]  # along an axis
    split: Callable[[Tensor, Sequence[int]], Sequence[Tensor]]  # the last axis, into these sizes
    unstack: Callable[[Tensor], Sequence[Tensor]]  # along the first axis
    max: Callable[[Tensor, int], Tensor]  # over an axis, which is kept
    softmax: Callable[[Tensor], Tensor]  # over the last axis
    conv: Callable[[Tensor, Tensor, int], Tensor]  # input, kernel, stride; zero-padded


def _conv(x: Array, kernel: Array, stride: int) -> Array:
    """As one matrix product of all patches with the kernel."""
    size, (looks, rows, columns, channels) = len(kernel), x.shape
    shape = (looks, rows // stride, columns // stride)
    if size > 1:
        padded = np.zeros((looks, rows + 2, columns + 2, channels), np.float32)
        padded[:, 1:-1, 1:-1] = x
        look, row, column, channel = padded.strides
        steps = (look, stride * row, stride * column, row, channel)
        x = as_strided(padded, (*shape, size, size * channels), steps)
    patches = x.reshape(looks, shape[1] * shape[2], -1)
    return (patches @ kernel.reshape(-1, kernel.shape[-1])).reshape(*shape, -1)


def _softmax(x: Array) -> Array:
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


NUMPY = Ops(
    relu=lambda x: np.maximum(x, 0),
    tanh=np.tanh,
    reshape=lambda x, shape: x.reshape(shape),
    transpose=lambda x, axes: x.transpose(axes),
    concat=np.concatenate,
    split=lambda x, sizes: np.split(x, list(accumulate(sizes))[:-1], axis=-1),
    unstack=list,
    max=lambda x, axis: x.max(axis=axis, keepdims=True),
    softmax=_softmax,
    conv=_conv,
)


def unflatten(ops: Ops, weights: Tensor, shapes: Sequence[tuple[int, ...]]) -> list[Tensor]:
    """Cut flat `weights` (..., n) into an array (..., *shape) for each of `shapes`."""
    sizes, leading = [math.prod(shape) for shape in shapes], tuple(weights.shape[:-1])
    if weights.shape[-1] != sum(sizes):
        raise ValueError(f"the network has {sum(sizes)} weights, not {tuple(weights.shape)}")
    parts = zip(ops.split(weights, sizes), shapes, strict=True)
    return [ops.reshape(part, (*leading, *shape)) for part, shape in parts]
