"""Products and powers modulo an odd integer of up to 8192 bits. The operands broadcast as in NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _numbers
from ._client import Client

__all__ = ["multiply", "power"]


def _each(on: Client, is_power: bool, modulus: int, a: ArrayLike, b: ArrayLike) -> _numbers.Values:
    first, second = np.broadcast_arrays(_numbers.objects(a), _numbers.objects(b))
    results = _native.modular_arithmetic(on._client, is_power, modulus, _numbers.whole(first), _numbers.whole(second))
    return np.array(results, dtype=object).reshape(first.shape)[()]


def multiply(a: ArrayLike, b: ArrayLike, modulus: int, *, on: Client) -> _numbers.Values:
    """An integer, or an array of Python's integers."""
    return _each(on, False, modulus, a, b)


def power(base: ArrayLike, exponent: ArrayLike, modulus: int, *, on: Client) -> _numbers.Values:
    """Its time shows only the sizes, and the length of the longest exponent."""
    return _each(on, True, modulus, base, exponent)
