"""Quadratic networks, as `scotopic model train` and `scotopic model import` write them."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._file import Wrapper
from ._scheme import DEFAULT_CURVE, Ciphertext, KeySet


class Encryptor(Wrapper[_native.Encryptor]):
    """A model's public key. It holds no weight."""

    _NATIVE = _native.Encryptor

    @property
    def class_names(self) -> list[str]:
        """Empty if the classes have only their numbers."""
        return self._inner.class_names()

    def encrypt(self, sample: ArrayLike) -> Ciphertext:
        """A Series or a DataFrame's row is matched by name. A value beyond its feature's range counts as the end."""
        return Ciphertext(self._inner.encrypt(_arrays.sample(sample, self._inner.feature_names())))


class Model(Wrapper[_native.Model]):
    _NATIVE = _native.Model

    @classmethod
    def built_in(cls, name: str) -> Self:
        """`mnist` or `fashion`."""
        return cls(_native.Model.built_in(name))

    def scores(self, sample: ArrayLike) -> NDArray[np.int64]:
        """In the clear. An appliance gives the same integers."""
        return np.array(self._inner.scores(_arrays.sample(sample, self._inner.feature_names())), dtype=np.int64)

    def keygen(
        self, *, curve: str = DEFAULT_CURVE, constant_time: bool = False, result_bound: int | None = None
    ) -> tuple[Encryptor, KeySet]:
        """The public key and the appliance's set, from a new master key that is then forgotten."""
        encryptor, keys = self._inner.issue(curve, constant_time, result_bound)
        return Encryptor(encryptor), KeySet.from_bytes(keys)
