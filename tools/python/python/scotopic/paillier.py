"""Paillier's scheme on whole arrays. What could wrap around N raises `OverflowError` before it runs."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _names, _native, _numbers
from ._client import Appliance, Client
from ._file import File, Wrapper
from ._waiting import watch

__all__ = ["EncryptedArray", "PrivateKey", "PublicKey"]

_DEFAULT_SLOTS = 10


class PublicKey(Wrapper[_native.PaillierPublicKey]):
    """Its file is pheutil's."""

    _NATIVE = _native.PaillierPublicKey

    @classmethod
    def from_modulus(cls, n: int) -> Self:
        return cls(_native.PaillierPublicKey.from_modulus(n))

    @property
    def n(self) -> int:
        return self._inner.n()

    def _facts(self) -> dict[str, object]:
        return {"bits": self.n.bit_length()}

    def encrypt(
        self,
        values: ArrayLike,
        *,
        on: Client | None = None,
        bound: float | None = None,
        precision: int | None = None,
        pack: bool | int = False,
    ) -> "EncryptedArray":
        """On that appliance, which sees the values, or else on this host.

        `bound` is the largest magnitude, and is public. `precision` rounds to that many bits after the point.
        `pack` puts 10 values in each ciphertext, or that many. They then only add, and take single factors.
        A DataFrame's column names are public too, and a Series' index stays out of the file.
        """
        if weakness := self._inner.weakness():
            warnings.warn(weakness, stacklevel=2)
        client, plain = None if on is None else on._client, _numbers.objects(values)
        public = _names.columns(values) if _names.is_frame(values) else []
        encoding = bound, precision, _DEFAULT_SLOTS if pack is True else pack or None
        native = watch(
            "encrypting", lambda own: self._inner.encrypt(client, _numbers.flat(plain, public), encoding, own)
        )
        return EncryptedArray(native if public else native.named(_names.labels(values)), _Place(on))

    def adopt(self, ciphertexts: ArrayLike, exponent: int | None = None) -> "EncryptedArray":
        """Takes python-paillier's encrypted numbers, or bare integers whose values are mantissas times 16**exponent."""
        given = np.array(ciphertexts, dtype=object)
        if given.size and all(hasattr(own, "exponent") for own in given.flat):
            if any(own.public_key.n != self.n for own in given.flat):
                raise ValueError("the ciphertext is for another key")
            if exponent is not None and any(own.exponent != exponent for own in given.flat):
                raise ValueError(f"not every number has the exponent {exponent}; leave it out")
            least = min(own.exponent for own in given.flat)
            bare = [own.decrease_exponent_to(least).ciphertext(be_secure=False) for own in given.flat]
            return EncryptedArray(self._inner.adopt(list(given.shape), bare, least), is_stale=True)
        if exponent is None:
            raise TypeError(
                "bare integers do not show their exponent: give exponent=0 for integers, or each number's own"
            )
        return EncryptedArray(self._inner.adopt(list(given.shape), _numbers.whole(_numbers.objects(given)), exponent))


class PrivateKey(Wrapper[_native.PaillierPrivateKey]):
    """Its file is pheutil's."""

    _NATIVE = _native.PaillierPrivateKey
    _SECRET = True

    @classmethod
    def generate(cls, bits: int = 2048) -> Self:
        native = watch("making a key", lambda _: _native.PaillierPrivateKey.generate(bits))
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
        return _numbers.array(watch("decrypting", lambda own: self._inner.decrypt(array._inner, own)), array.shape)

    def _facts(self) -> dict[str, object]:
        return self.public_key()._facts()


@dataclass(frozen=True)
class _Place:
    """Where an array computes, and how."""

    appliance: Client | None = None
    is_deterministic: bool = False
    precision: int | None = None


class EncryptedArray(File):
    """Has `+`, `-`, `*`, `/`, `@`, `sum`, `mean` and indexing as in NumPy. They run on its appliance, or on this host.

    A result is re-randomised once, on this host, when it first leaves: as a file, a pickle, integers or a request.

    Where both operands have names along their last axis, from a DataFrame or a Series, they are matched by them.
    """

    # NumPy and pandas then leave `ndarray + EncryptedArray` and `Series * EncryptedArray` to this class.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(
        self,
        native: _native.PaillierArray,
        place: _Place | None = None,
        is_stale: bool = False,
        seen_by: Client | None = None,
    ) -> None:
        """A stale array still has its operands' randomness, and has been `seen_by` the appliance that computed it."""
        self._inner, self._place, self._is_stale, self._seen_by = native, place or _Place(), is_stale, seen_by

    def _leaving(self, to: Client | None = None) -> _native.PaillierArray:
        """An embedded appliance is in this process."""
        if self._is_stale and not (to is not None and (to is self._seen_by or isinstance(to, Appliance))):
            self._inner, self._is_stale = watch("re-randomising", self._inner.rerandomise), False
        return self._inner

    @classmethod
    def from_bytes(cls, file: bytes, public_key: PublicKey | None = None) -> Self:
        """A ciphertext that pheutil wrote needs its key."""
        return cls(_native.PaillierArray(bytes(file), None if public_key is None else public_key._inner))

    @classmethod
    def load(cls, path: str | os.PathLike[str], public_key: PublicKey | None = None) -> Self:
        return cls.from_bytes(Path(path).read_bytes(), public_key)

    def __bytes__(self) -> bytes:
        """pheutil's file for a single number, and otherwise the array file."""
        return self._leaving().to_bytes()

    def on(self, appliance: Client | None, *, deterministic: bool = False, precision: int | None = None) -> Self:
        """The same array, computing there, or with None on this host. Its results keep these settings.

        `deterministic` leaves out the re-randomising, and `precision` rounds plain operands to bits after the point.
        """
        return type(self)(self._inner, _Place(appliance, deterministic, precision), self._is_stale, self._seen_by)

    def _like(self, native: _native.PaillierArray) -> Self:
        return type(self)(native, self._place, self._is_stale, self._seen_by)

    def _compute(self, operation: Callable[..., _native.PaillierArray], other: object) -> Self:
        on, arrays = self._place.appliance, [own for own in (self, other) if isinstance(own, EncryptedArray)]
        first, *rest = [own._inner if on is None else own._leaving(on) for own in arrays]
        settings = None if on is None else on._client, self._place.precision
        result = watch("computing", lambda _: operation(first, settings, rest[0] if rest else other))
        return type(self)(
            result, self._place, not self._place.is_deterministic or any(own._is_stale for own in arrays), on
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._inner.shape())

    @property
    def names(self) -> list[str]:
        """Along the last axis, if it has any."""
        return self._inner.names()

    @property
    def slots(self) -> int:
        """The values in each ciphertext."""
        return self._inner.slots()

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
        """In the array's shape, unless it is packed."""
        return np.array(self._leaving().ciphertexts(), dtype=object).reshape(self.shape if self.slots == 1 else -1)[()]

    def with_bound(self, bound: float) -> Self:
        """With your word that no value has a larger magnitude. Decryption checks it."""
        return self._like(self._inner.with_bound(bound))

    def decrypt(self, key: PrivateKey | str, *, on: Client | None = None) -> _numbers.Values:
        """A string is the name of a key that its appliance stores. A private key leaves this host only for `on`."""
        client = on or self._place.appliance
        if isinstance(key, PrivateKey) and on is None and not isinstance(client, Appliance):
            return key.decrypt(self)
        if client is None:
            raise ValueError("a stored key needs an appliance; give on=")
        file, native = key if isinstance(key, str) else key._for_appliance(), self._leaving(client)
        return _numbers.array(watch("decrypting", lambda _: native.decrypt(client._client, file)), self.shape)

    def rerandomise(self) -> Self:
        return type(self)(watch("re-randomising", self._inner.rerandomise), self._place)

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
        return spread._compute(operation, operand)

    def _beside(self, other: "EncryptedArray") -> Self:
        """With the other's settings, if only that has an appliance."""
        takes_other = self._place.appliance is None and other._place.appliance is not None
        return type(self)(self._inner, other._place, self._is_stale, self._seen_by) if takes_other else self

    def __add__(self, other: "EncryptedArray | ArrayLike") -> Self:
        if isinstance(other, EncryptedArray):
            return (
                self._beside(other)._spread(other.shape)._compute(_native.PaillierArray.add, other._spread(self.shape))
            )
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
            return self._beside(other) + -type(self)(
                other._inner, self._beside(other)._place, other._is_stale, other._seen_by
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
        return self._compute(_native.PaillierArray.dot, _numbers.flat(rows, names))

    def _with_own_columns(self, result: Self) -> Self:
        return result._like(result._inner.named_as(self._inner))

    def __matmul__(self, weights: ArrayLike) -> Self:
        product = self._dot(_numbers.objects(weights).T, _names.index(weights))
        return product._like(product._inner.named(_names.labels(weights))) if _names.is_frame(weights) else product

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

    def _facts(self) -> dict[str, object]:
        packing = {"slots": self.slots} if self.slots > 1 else {}
        return {"shape": self.shape, "exponent": self.exponent, "spare_bits": self.spare_bits, **packing}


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
