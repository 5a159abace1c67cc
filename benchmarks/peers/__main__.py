"""Run one peer: `python -m benchmarks.peers MODULE.FUNCTION FOLDER`."""

import pkgutil
import sys
from pathlib import Path

import numpy as np

name, folder = sys.argv[1:]
with np.load(Path(folder, "given.npz")) as arrays:
    given = {key: array if array.ndim else array.item() for key, array in arrays.items()}
seconds, answer = pkgutil.resolve_name(f"benchmarks.peers.{name}")(**given)
np.savez(Path(folder, "result.npz"), seconds=seconds, answer=answer)
