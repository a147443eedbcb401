"""Arrays of integers of any size, and floats, to and from the native code. No value is rounded or wrapped."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# An array or a plain number, as its shape decides; and whatever NumPy takes as an index.
Values = Any
Index = Any


def _number(value: object) -> int | float:
    if isinstance(value, int | np.integer | np.bool_):
        return int(value)
    if isinstance(value, float | np.float16 | np.float32):
        return float(value)
    raise TypeError(f"expected an integer or a float of at most 64 bits, not {type(value).__name__}")


def objects(values: ArrayLike) -> NDArray[np.object_]:
    """As Python's own numbers. NumPy would turn a list that mixes large integers and floats into floats."""
    if np.ma.is_masked(values):
        raise ValueError("the array has masked values")
    if isinstance(values, np.ndarray | np.generic) and values.dtype.kind not in "biufO":
        raise TypeError(f"expected numbers, not {values.dtype}")
    array = np.array(values, dtype=object)
    return np.array([_number(value) for value in array.flat], dtype=object).reshape(array.shape)


def flat(array: ArrayLike, names: Sequence[str] = ()) -> tuple[list[int], list[Any], list[str]]:
    """The names are left out unless the last axis has a place for each."""
    array = np.asarray(array, dtype=object)
    return list(array.shape), array.ravel().tolist(), list(names) if array.shape[-1:] == (len(names),) else []


def whole(array: NDArray[np.object_]) -> list[int]:
    if not all(isinstance(value, int) for value in array.flat):
        raise TypeError("expected integers")
    return [int(value) for value in array.ravel().tolist()]


def array(values: Sequence[int | float], shape: tuple[int, ...]) -> Values:
    """float64, int64, or Python's integers if one does not fit in that. Without dimensions, a plain number."""
    if not shape:
        return values[0]
    if isinstance(values[0], float):
        return np.array(values, dtype=np.float64).reshape(shape)
    fits = all(-(2**63) <= value < 2**63 for value in values)
    return np.array(values, dtype=np.int64 if fits else object).reshape(shape)
