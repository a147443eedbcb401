"""Squared distances from a query to a database's rows. This host encrypts the query and decrypts the reply."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _names, _native, _numbers
from ._client import Client
from ._file import Checked
from .paillier import PrivateKey, PublicKey

__all__ = ["Database", "masked", "nearest", "squared"]


def _decimal(values: ArrayLike, dimensions: int) -> NDArray[np.object_]:
    """A float stands for the digits that it prints as, so a float32's 0.1 has one decimal."""
    if hasattr(values, "__array__") and not np.ma.is_masked(values):
        narrow = np.asarray(values)
        values = narrow.astype(str).astype(np.float64) if narrow.dtype in (np.float16, np.float32) else values
    array = _numbers.objects(values)
    if dimensions == 1 and array.ndim == 2 and len(array) == 1:
        array = array[0]
    if array.ndim != dimensions:
        raise ValueError(f"the array must have {dimensions} dimensions, and has {array.ndim}")
    return array


def _scaled(values: list[int], decimals: int) -> _numbers.Values:
    return _numbers.array([value / 10**decimals for value in values] if decimals else values, (len(values),))


class Database(Checked):
    _SECRET = True

    @classmethod
    def _check(cls, file: bytes) -> None:
        _native.database_shape(file)

    @classmethod
    def build(
        cls,
        rows: ArrayLike,
        *,
        decimals: int | None = None,
        constant_time: bool = True,
        recipients: Sequence[PublicKey] = (),
    ) -> Self:
        """`decimals` rounds the values. Only `recipients` may get masked distances.

        `constant_time=False` is faster, and lets a query's time show how sparse the values are.
        A DataFrame's column names are kept, and a query's are matched with them.
        """
        array, keys = _decimal(rows, 2), [key._inner for key in recipients]
        values, names = array.ravel().tolist(), _names.columns(rows)
        return cls(_native.build_database(values, array.shape[1], names, decimals, constant_time, keys))

    @property
    def shape(self) -> tuple[int, int]:
        return _native.database_shape(bytes(self))

    def unmask(self, share: bytes) -> _numbers.Values:
        """The squared distances in a share from `masked`."""
        return _scaled(*_native.unmask(bytes(self), share))


def _ask(
    database: Database | str,
    query: ArrayLike,
    on: Client,
    key: PrivateKey | None,
    options: tuple[int | None, bool, bool, bool],
) -> _native.DistanceReply:
    source = database if isinstance(database, str) else bytes(database)
    names = _native.database_names(on._client, source) if _names.columns(query) else []
    values = _decimal(_names.select(query, names, "the database has"), 1).tolist()
    return _native.DistanceReply(on._client, source, (key or PrivateKey.generate())._inner, values, options)


def squared(
    database: Database | str,
    query: ArrayLike,
    *,
    on: Client,
    key: PrivateKey | None = None,
    decimals: int | None = None,
    constant_time: bool = False,
    deterministic: bool = False,
) -> _numbers.Values:
    """One for each row. A string names a stored database, and without `key` a new one is made.

    Giving the database's `decimals` rounds the query to them.
    """
    return _scaled(*_ask(database, query, on, key, (decimals, False, constant_time, deterministic)).distances())


def nearest(
    database: Database | str,
    query: ArrayLike,
    k: int = 1,
    *,
    on: Client,
    key: PrivateKey | None = None,
    decimals: int | None = None,
    constant_time: bool = False,
) -> tuple[NDArray[np.intp], _numbers.Values]:
    """The positions of the `k` nearest rows, and their squared distances."""
    if k < 1:
        raise ValueError("k must be at least 1")
    reply = _ask(database, query, on, key, (decimals, False, constant_time, False))
    rows = np.array(reply.nearest(k), dtype=np.intp)
    return rows, _scaled(*reply.distances())[rows]


def masked(
    database: Database | str, query: ArrayLike, *, on: Client, key: PrivateKey, decimals: int | None = None
) -> bytes:
    """This client's share of the distances, which shows nothing without the database's file."""
    return _ask(database, query, on, key, (decimals, True, False, False)).share()
