"""Multi-input functional encryption for inner products. Ciphertexts and function keys each belong to one round."""

import operator
import warnings
from collections.abc import Iterable
from typing import ClassVar, Self

from numpy.typing import ArrayLike

from . import _native
from ._arrays import integers
from ._client import Client
from ._file import Checked, Wrapper

__all__ = ["Ciphertext", "FunctionKey", "MasterKey", "UserKey", "decrypt", "encrypt"]


def _round(number: int) -> int:
    if not 0 <= (whole := operator.index(number)) < 2**64:
        raise ValueError(f"the round must be from 0 to 2^64 - 1, not {whole}")
    return whole


class _File(Checked):
    _KIND: ClassVar[str]

    @classmethod
    def _check(cls, file: bytes) -> None:
        _native.check_mife_file(cls._KIND, file)


class UserKey(_File):
    _KIND = "mife-encryption-key"
    _SECRET = True


class FunctionKey(_File):
    _KIND = "mife-function-key"
    _SECRET = True


class Ciphertext(_File):
    _KIND = "mife-ciphertext"


class MasterKey(Wrapper[_native.MifeMasterKey]):
    _NATIVE = _native.MifeMasterKey
    _SECRET = True

    @classmethod
    def generate(cls, *, users: int, length: int, bound: int, weight_bound: int, bits: int = 2048) -> Self:
        """Each user has `length` values. The bounds are the largest magnitudes of a value and of a weight."""
        native = _native.MifeMasterKey.generate(bits, users, length, bound, weight_bound)
        if weakness := native.weakness():
            warnings.warn(weakness, stacklevel=2)
        return cls(native)

    def user_key(self, user: int) -> UserKey:
        """Users are counted from zero."""
        return UserKey(self._inner.user_key(user))

    def function_key(self, weights: ArrayLike, *, round: int = 0) -> FunctionKey:
        """`weights` has a row for each user. The key decrypts only that round's ciphertexts."""
        array = integers("weights", weights, 2)
        if array.shape != self._inner.shape():
            raise ValueError(f"wrong dimension: the weights have the shape {array.shape}, not {self._inner.shape()}")
        return FunctionKey(self._inner.function_key(_round(round), array.ravel().tolist()))


def encrypt(key: UserKey | str, values: ArrayLike, *, round: int = 0, on: Client | None = None) -> Ciphertext:
    """On that appliance, which sees the key and the values, or else on this host. A string is the name of a stored key.

    A key encrypts once in each round: only a retry with the same values is allowed.
    """
    client, file = None if on is None else on._client, key if isinstance(key, str) else bytes(key)
    return Ciphertext(_native.mife_encrypt(client, file, _round(round), integers("values", values, 1).tolist()))


def decrypt(key: FunctionKey | str, ciphertexts: Iterable[Ciphertext], *, on: Client) -> int:
    """The inner product, from every user's ciphertext of the key's round, in any order."""
    file = key if isinstance(key, str) else bytes(key)
    return _native.mife_decrypt(on._client, file, b"".join(map(bytes, ciphertexts)))
