"""Functional encryption for quadratic functions: a key for F reveals x @ F @ y, and nothing else of x and y."""

from collections.abc import Iterable
from typing import Self

from numpy.typing import ArrayLike

from . import _native
from ._arrays import integers
from ._file import File, Wrapper

CURVES = tuple(_native.curves())
DEFAULT_CURVE = "bls12-381"


def _header(curve: str, dimension: int) -> dict[str, object]:
    return {"curve": curve, "dimension": dimension}


class Ciphertext(Wrapper[_native.Ciphertext]):
    """Of two integer vectors. `from_bytes` and `load` also read JSON."""

    _NATIVE = _native.Ciphertext

    def _facts(self) -> dict[str, object]:
        return _header(*self._inner.header())

    def to_json(self) -> str:
        return self._inner.to_json()

    def project(self, matrix: ArrayLike) -> "Ciphertext":
        """The ciphertext of `matrix @ x` and `matrix @ y`, computed on this machine."""
        return Ciphertext(self._inner.project(integers("the matrix", matrix, 2).tolist()))


class FunctionKey(Wrapper[_native.FunctionKey]):
    """`from_bytes` and `load` also read JSON."""

    _SECRET = True
    _NATIVE = _native.FunctionKey

    def _facts(self) -> dict[str, object]:
        return _header(*self._inner.header())

    def to_json(self) -> str:
        return self._inner.to_json()


class KeySet(File):
    """Keys that an appliance runs together, perhaps after a projection."""

    _SECRET = True

    def __init__(self, parts: Iterable[FunctionKey | bytes]) -> None:
        self._file, self._count, exposure = _native.check_set([bytes(part) for part in parts])
        #: A warning, if the keys' results together reveal much of the input.
        self.exposure: str | None = exposure

    @classmethod
    def from_bytes(cls, file: bytes) -> Self:
        return cls([file])

    def __bytes__(self) -> bytes:
        return self._file

    def _facts(self) -> dict[str, object]:
        return {"keys": self._count, "bytes": len(self._file)}


class PublicKey(Wrapper[_native.PublicKey]):
    _NATIVE = _native.PublicKey

    def _facts(self) -> dict[str, object]:
        return _header(*self._inner.header())

    def encrypt(self, x: ArrayLike, y: ArrayLike | None = None) -> Ciphertext:
        """With fresh randomness. Without `y`, it is `x`."""
        xs = integers("x", x, 1).tolist()
        return Ciphertext(self._inner.encrypt(xs, xs if y is None else integers("y", y, 1).tolist()))


class MasterKey(Wrapper[_native.MasterKey]):
    """Whoever holds it can decrypt everything."""

    _SECRET = True
    _NATIVE = _native.MasterKey

    def _facts(self) -> dict[str, object]:
        return _header(*self._inner.header())

    @classmethod
    def generate(cls, dimension: int, bound: int, *, y_bound: int | None = None, curve: str = DEFAULT_CURVE) -> Self:
        """For vectors whose coordinates have a magnitude of at most `bound`."""
        return cls(_native.MasterKey.generate(curve, dimension, bound, bound if y_bound is None else y_bound))

    def public_key(self) -> PublicKey:
        return PublicKey(self._inner.public_key())

    def function_key(
        self,
        function: ArrayLike,
        *,
        result_bound: int | None = None,
        weight_bound: int | None = None,
        constant_time: bool = True,
    ) -> FunctionKey:
        """For a square matrix, or for a vector that is its diagonal.

        A request's time shows only the key's form and its two bounds. `weight_bound` defaults to the largest magnitude,
        rounded up to a power of two, and `result_bound` to the largest result of any function within that.
        `constant_time=False` is faster, and lets the time show something of the function and of its results.
        """
        weights = integers("the function", function, 1, 2)
        diagonal = weights.ndim == 1
        rows = [weights.tolist()] if diagonal else weights.tolist()
        return FunctionKey(self._inner.function_key(rows, diagonal, result_bound, weight_bound, constant_time))

    def project(self, matrix: ArrayLike) -> "MasterKey":
        """The master key for ciphertexts that have been projected by this matrix."""
        return MasterKey(self._inner.project(integers("the matrix", matrix, 2).tolist()))

    def projected_set(self, matrix: ArrayLike, keys: Iterable[FunctionKey], *, constant_time: bool = True) -> KeySet:
        """A set with which the appliance projects. The keys come from `self.project(matrix)`."""
        return KeySet([self._inner.projection(integers("the matrix", matrix, 2).tolist(), constant_time), *keys])
