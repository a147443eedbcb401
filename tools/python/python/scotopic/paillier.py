"""Paillier's scheme on whole arrays. What could wrap around N raises `OverflowError` before it runs."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _names, _native, _numbers
from ._client import Appliance, Client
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
        A DataFrame's column names are public too, and a Series' index stays out of the file.
        """
        if weakness := self._inner.weakness():
            warnings.warn(weakness, stacklevel=2)
        client, plain = None if on is None else on._client, _numbers.objects(values)
        public = _names.columns(values) if _names.is_frame(values) else []
        native = self._inner.encrypt(client, _numbers.flat(plain, public), bound, precision)
        return EncryptedArray(native if public else native.named(_names.labels(values)), on)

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
    """Has `+`, `-`, `*`, `/`, `@`, `sum`, `mean` and indexing as in NumPy. All but the last run on its appliance.

    Where both operands have names along their last axis, from a DataFrame or a Series, they are matched by them.
    """

    # NumPy and pandas then leave `ndarray + EncryptedArray` and `Series * EncryptedArray` to this class.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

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
    def names(self) -> list[str]:
        """Along the last axis, if it has any."""
        return self._inner.names()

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

    def decrypt(self, key: PrivateKey | str, *, on: Client | None = None) -> _numbers.Values:
        """A string is the name of a key that its appliance stores. A private key leaves this host only for `on`."""
        if isinstance(key, PrivateKey) and on is None and not isinstance(self._on, Appliance):
            return key.decrypt(self)
        file = key if isinstance(key, str) else key._for_appliance()
        return _numbers.array(self._inner.decrypt((on or self._appliance())._client, file), self.shape)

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

    def _with_plain(self, operation: Callable[..., _native.PaillierArray], values: ArrayLike, names: list[str]) -> Self:
        plain = _numbers.objects(values)
        spread = self._spread(plain.shape)
        operand = _numbers.flat(np.broadcast_to(plain, spread.shape) if plain.size != 1 else plain, names)
        return self._like(operation(spread._inner, self._settings(), operand))

    def __add__(self, other: "EncryptedArray | ArrayLike") -> Self:
        if isinstance(other, EncryptedArray):
            lead = other if self._on is None else self
            total = self._spread(other.shape)._inner.add(lead._settings(), other._spread(self.shape)._inner)
            return type(self)(total, lead._on, lead._fresh, lead._precision)
        return self._with_plain(_native.PaillierArray.add_plain, other, _names.labels(other))

    def __mul__(self, other: ArrayLike) -> Self:
        if isinstance(other, EncryptedArray):
            raise TypeError("Paillier's scheme cannot multiply two ciphertexts")
        return self._with_plain(_native.PaillierArray.multiply, other, _names.labels(other))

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
        return self._with_plain(_native.PaillierArray.add_plain, -_numbers.objects(other), _names.labels(other))

    def __rsub__(self, other: ArrayLike) -> Self:
        return -self + other

    def __truediv__(self, other: ArrayLike) -> Self:
        """Multiplies by the nearest float to the reciprocal."""
        return self._with_plain(_native.PaillierArray.multiply, 1 / _numbers.objects(other), _names.labels(other))

    def _dot(self, rows: ArrayLike, names: Sequence[str] = ()) -> Self:
        if not self.shape:
            raise ValueError("a single number has no dot product")
        return self._like(self._inner.dot(self._settings(), _numbers.flat(rows, names)))

    def _with_own_columns(self, result: Self) -> Self:
        return self._like(result._inner.named_as(self._inner))

    def __matmul__(self, weights: ArrayLike) -> Self:
        product = self._dot(_numbers.objects(weights).T, _names.index(weights))
        return self._like(product._inner.named(_names.labels(weights))) if _names.is_frame(weights) else product

    def __rmatmul__(self, weights: ArrayLike) -> Self:
        if len(self.shape) > 2:
            raise ValueError("an array to the right of @ must be a vector or a matrix")
        product = self.transpose()._dot(_numbers.objects(weights), _names.labels(weights)).transpose()
        return self._with_own_columns(product) if len(self.shape) == 2 else product

    def sum(self, axis: int | None = None) -> Self:
        rows = self.reshape(-1) if axis is None else self._arranged(lambda positions: np.moveaxis(positions, axis, -1))
        total = rows._dot(np.ones(rows.shape[-1], dtype=np.int64))
        return total if axis in (None, -1, len(self.shape) - 1) else self._with_own_columns(total)

    def mean(self, axis: int | None = None) -> Self:
        return self.sum(axis) / int(np.prod(self.shape) if axis is None else self.shape[axis])

    def __array_function__(
        self, function: Callable[..., Any], _: object, arguments: Sequence[Any], options: Mapping[str, Any]
    ) -> object:
        """NumPy raises `TypeError` for any other."""
        return _NUMPY[function](*arguments, **options) if function in _NUMPY else NotImplemented

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray[np.object_]:
        """An array of encrypted numbers. pandas asks for one in `weights @ array`, where names would be lost."""
        if self.names:
            raise TypeError("as a NumPy array it would lose its names; write `array @ weights`, or use numpy.dot")
        numbers = np.empty(self.shape, dtype=object)
        for index in np.ndindex(self.shape):
            numbers[index] = self[index]
        return numbers

    def __repr__(self) -> str:
        return f"EncryptedArray(shape={self.shape}, exponent={self.exponent}, spare_bits={self.spare_bits})"


def _dot(a: _numbers.Values, b: _numbers.Values) -> _numbers.Values:
    if () in (np.shape(a), np.shape(b)):
        return a * b
    return a @ b if isinstance(a, EncryptedArray) else b.__rmatmul__(a)


_NUMPY: dict[Callable[..., Any], Callable[..., object]] = {
    np.sum: EncryptedArray.sum,
    np.mean: EncryptedArray.mean,
    np.dot: _dot,
    np.transpose: EncryptedArray.transpose,
    np.reshape: lambda array, shape: array.reshape(*np.atleast_1d(shape)),
    np.shape: lambda array: array.shape,
    np.ndim: lambda array: len(array.shape),
}
