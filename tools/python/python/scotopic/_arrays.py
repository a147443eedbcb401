"""Arrays on their way to the native code. No value is rounded or wrapped."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold numbers of at most 64 bits, not {array.dtype}")
    return array


def integers(name: str, values: ArrayLike, *dimensions: int) -> NDArray[np.int64]:
    """Takes floats too, if they are whole and small enough to be exact."""
    array = _numbers(name, values)
    if array.ndim not in dimensions:
        raise ValueError(f"{name} must have {' or '.join(map(str, dimensions))} dimensions, and has {array.ndim}")
    if array.dtype.kind == "f":
        exact = 2.0 ** min(np.finfo(array.dtype).nmant + 1, 62)
        if not np.all((array == np.rint(array)) & (np.abs(array) <= exact)):
            raise ValueError(f"{name} must hold whole numbers; scale and round it first")
    elif array.size and int(array.max()) >= 2**63:
        raise ValueError(f"{name} has a value that does not fit in 64 bits")
    return array.astype(np.int64)
