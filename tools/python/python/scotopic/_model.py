"""Quadratic networks, as `scotopic model train` and `scotopic model import` write them."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._file import Wrapper
from ._scheme import Ciphertext, KeySet


class Encryptor(Wrapper[_native.Encryptor]):
    """A model's public key. It holds no weight, unless it was made with `public_projection`."""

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
        """`digits`, `mnist` or `fashion`."""
        return cls(_native.Model.built_in(name))

    def scores(self, sample: ArrayLike) -> NDArray[np.int64]:
        """In the clear. An appliance gives the same integers."""
        return np.array(self._inner.scores(_arrays.sample(sample, self._inner.feature_names())), dtype=np.int64)

    def keygen(
        self,
        *,
        curve: str | None = None,
        constant_time: bool = True,
        result_bound: int | None = None,
        public_projection: bool = False,
    ) -> tuple[Encryptor, KeySet]:
        """The public key and the appliance's set, from a new master key that is then forgotten.

        The default curve is `bls12-381`. With `public_projection` the public key holds the first layer, and a
        ciphertext has only one value for each hidden unit.
        """
        encryptor, keys = self._inner.issue(curve, constant_time, result_bound, public_projection)
        return Encryptor(encryptor), KeySet.from_bytes(keys)
