"""Paillier's scheme on whole arrays. What could wrap around N raises `OverflowError` before it runs."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _numbers
from ._client import Client
from ._file import File, Wrapper

__all__ = ["EncryptedArray", "PrivateKey", "PublicKey"]


class PublicKey(Wrapper[_native.PaillierPublicKey]):
    """Its file is pheutil's."""

    _NATIVE = _native.PaillierPublicKey

    @classmethod
    def from_modulus(cls, n: int) -> Self:
        return cls(_native.PaillierPublicKey.from_modulus(n))

    @property
    def n(self) -> int:
        return self._inner.n()

    def encrypt(
        self, values: ArrayLike, *, on: Client | None = None, bound: float | None = None, precision: int | None = None
    ) -> "EncryptedArray":
        """On that appliance, which sees the values, or else on this host.

        `bound` is the largest magnitude, and is public. `precision` rounds to that many bits after the point.
        """
        if weakness := self._inner.weakness():
            warnings.warn(weakness, stacklevel=2)
        client, plain = None if on is None else on._client, _numbers.flat(_numbers.objects(values))
        return EncryptedArray(self._inner.encrypt(client, plain, bound, precision), on)

    def adopt(self, ciphertexts: ArrayLike, exponent: int = 0) -> "EncryptedArray":
        """Takes integers that another library encrypted. Their values are mantissas times 16**exponent."""
        array = _numbers.objects(ciphertexts)
        return EncryptedArray(self._inner.adopt(list(array.shape), _numbers.whole(array), exponent))


class PrivateKey(Wrapper[_native.PaillierPrivateKey]):
    """Its file is pheutil's."""

    _NATIVE = _native.PaillierPrivateKey
    _SECRET = True

    @classmethod
    def generate(cls, bits: int = 2048) -> Self:
        native = _native.PaillierPrivateKey.generate(bits)
        if weakness := native.public_key().weakness():
            warnings.warn(weakness, stacklevel=2)
        return cls(native)

    @classmethod
    def from_factors(cls, p: int, q: int) -> Self:
        return cls(_native.PaillierPrivateKey.from_factors(p, q))

    def _for_appliance(self) -> bytes:
        return self._inner.to_binary()

    def public_key(self) -> PublicKey:
        return PublicKey(self._inner.public_key())

    def decrypt(self, array: "EncryptedArray") -> _numbers.Values:
        """On this host, and not in constant time."""
        return _numbers.array(self._inner.decrypt(array._inner), array.shape)


class EncryptedArray(File):
    """Has `+`, `-`, `*`, `/`, `@`, `sum` and indexing as in NumPy. All but the last run on its appliance."""

    # NumPy then leaves `ndarray + EncryptedArray` to this class.
    __array_ufunc__ = None

    def __init__(
        self, native: _native.PaillierArray, on: Client | None = None, fresh: bool = True, precision: int | None = None
    ) -> None:
        self._inner, self._on, self._fresh, self._precision = native, on, fresh, precision

    @classmethod
    def from_bytes(cls, file: bytes, public_key: PublicKey | None = None) -> Self:
        """A ciphertext that pheutil wrote needs its key."""
        return cls(_native.PaillierArray(bytes(file), None if public_key is None else public_key._inner))

    @classmethod
    def load(cls, path: str | os.PathLike[str], public_key: PublicKey | None = None) -> Self:
        return cls.from_bytes(Path(path).read_bytes(), public_key)

    def __bytes__(self) -> bytes:
        """pheutil's file for a single number, and otherwise the array file."""
        return self._inner.to_bytes()

    def on(self, appliance: Client, *, deterministic: bool = False, precision: int | None = None) -> Self:
        """The same array, computing there. Its results keep these settings.

        `deterministic` leaves out the re-randomising, and `precision` rounds plain operands to bits after the point.
        """
        return type(self)(self._inner, appliance, not deterministic, precision)

    def _like(self, native: _native.PaillierArray) -> Self:
        return type(self)(native, self._on, self._fresh, self._precision)

    def _appliance(self) -> Client:
        if self._on is None:
            raise ValueError("the array has no appliance to compute on; use array.on(appliance)")
        return self._on

    def _settings(self) -> tuple[_native.Client, bool, int | None]:
        return self._appliance()._client, self._fresh, self._precision

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._inner.shape())

    @property
    def exponent(self) -> int:
        return self._inner.exponent()

    @property
    def spare_bits(self) -> int | None:
        """How many times the values could double before an operation is refused, if their bound is known."""
        return self._inner.spare_bits()

    def public_key(self) -> PublicKey:
        return PublicKey(self._inner.public_key())

    def ciphertexts(self) -> _numbers.Values:
        return np.array(self._inner.ciphertexts(), dtype=object).reshape(self.shape)[()]

    def with_bound(self, bound: float) -> Self:
        """With your word that no value has a larger magnitude. Decryption checks it."""
        return self._like(self._inner.with_bound(bound))

    def decrypt(self, key: PrivateKey | str) -> _numbers.Values:
        """On its appliance. A string is the name of a stored key."""
        file = key if isinstance(key, str) else key._for_appliance()
        return _numbers.array(self._inner.decrypt(self._appliance()._client, file), self.shape)

    def rerandomise(self) -> Self:
        return self._like(self._inner.rerandomise(self._settings()))

    def _arranged(self, arrange: Callable[[NDArray[np.intp]], ArrayLike]) -> Self:
        positions = np.asarray(arrange(np.arange(np.prod(self.shape, dtype=int)).reshape(self.shape)))
        return self._like(self._inner.take(positions.ravel().tolist(), list(positions.shape)))

    def __getitem__(self, index: _numbers.Index) -> Self:
        return self._arranged(lambda positions: positions[index])

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single number has no length")
        return self.shape[0]

    def reshape(self, *shape: int) -> Self:
        return self._arranged(lambda positions: positions.reshape(shape))

    def transpose(self) -> Self:
        return self._arranged(np.transpose)

    def _spread(self, shape: tuple[int, ...]) -> Self:
        both = np.broadcast_shapes(self.shape, shape)
        return self if both == self.shape else self._arranged(lambda positions: np.broadcast_to(positions, both))

    def _with_plain(self, other: ArrayLike) -> tuple[_native.PaillierArray, tuple[list[int], list[Any]]]:
        plain = _numbers.objects(other)
        spread = self._spread(plain.shape)
        return spread._inner, _numbers.flat(np.broadcast_to(plain, spread.shape) if plain.size != 1 else plain)

    def __add__(self, other: "EncryptedArray | ArrayLike") -> Self:
        if isinstance(other, EncryptedArray):
            lead = other if self._on is None else self
            total = self._spread(other.shape)._inner.add(lead._settings(), other._spread(self.shape)._inner)
            return type(self)(total, lead._on, lead._fresh, lead._precision)
        native, plain = self._with_plain(other)
        return self._like(native.add_plain(self._settings(), plain))

    def __mul__(self, other: ArrayLike) -> Self:
        if isinstance(other, EncryptedArray):
            raise TypeError("Paillier's scheme cannot multiply two ciphertexts")
        native, plain = self._with_plain(other)
        return self._like(native.multiply(self._settings(), plain))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Self:
        return self * -1

    def __sub__(self, other: "EncryptedArray | ArrayLike") -> Self:
        if isinstance(other, EncryptedArray):
            # The sum is re-randomised, so its term need not be.
            lead = other if self._on is None else self
            return (
                type(self)(self._inner, lead._on, lead._fresh, lead._precision)
                + other.on(lead._appliance(), deterministic=True) * -1
            )
        return self + -_numbers.objects(other)

    def __rsub__(self, other: ArrayLike) -> Self:
        return -self + other

    def __truediv__(self, other: ArrayLike) -> Self:
        """Multiplies by the nearest float to the reciprocal."""
        return self.__mul__(1 / _numbers.objects(other))

    def __matmul__(self, weights: ArrayLike) -> Self:
        if not self.shape:
            raise ValueError("a single number has no dot product")
        return self._like(self._inner.dot(self._settings(), _numbers.flat(_numbers.objects(weights).T)))

    def __rmatmul__(self, weights: ArrayLike) -> Self:
        if len(self.shape) > 2:
            raise ValueError("an array to the right of @ must be a vector or a matrix")
        return (self.transpose() @ _numbers.objects(weights).T).transpose()

    def sum(self, axis: int | None = None) -> Self:
        rows = self.reshape(-1) if axis is None else self._arranged(lambda positions: np.moveaxis(positions, axis, -1))
        return rows @ np.ones(rows.shape[-1], dtype=np.int64)

    def __repr__(self) -> str:
        return f"EncryptedArray(shape={self.shape}, exponent={self.exponent}, spare_bits={self.spare_bits})"
