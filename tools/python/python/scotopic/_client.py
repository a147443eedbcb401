"""Talking to an appliance, and running one in this process."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._file import File
from ._scheme import Ciphertext, FunctionKey, KeySet


class Client:
    """Threads may share one."""

    def __init__(
        self, url: str, *, ca: str | os.PathLike[str], token: str | None = None, timeout: float | None = 600
    ) -> None:
        """`ca` is a PEM file with the only certificates to trust, and `timeout` the seconds of silence to allow."""
        self._client = _native.Client(url, Path(ca).read_text(), token, timeout)

    def _timed(self, constant_time: bool) -> _native.Client:
        return self._client.in_constant_time() if constant_time else self._client

    def health(self) -> dict[str, Any]:
        return dict(json.loads(self._client.health()))

    def keys(self) -> list[dict[str, Any]]:
        return list(json.loads(self._client.keys()))

    def sets(self) -> list[dict[str, Any]]:
        return list(json.loads(self._client.sets()))

    def put_key(self, name: str, key: File) -> None:
        """Takes a key of any scheme, or a database."""
        self._client.put_key(name, key._for_appliance())

    def delete_key(self, name: str) -> None:
        self._client.delete_key(name)

    def put_set(
        self,
        name: str,
        keys: KeySet,
        *,
        reveal: Literal["scores", "label"],
        quota: int | None = None,
        result_bound: int | None = None,
    ) -> None:
        """A set that gives only a label needs a quota, and runs in constant time.

        Variable-time keys that were made with no bound then need `result_bound`, since their own shows their weights.
        """
        if reveal not in ("scores", "label"):
            raise ValueError('reveal must be "scores" or "label"')
        self._client.put_set(name, bytes(keys), reveal == "label", quota, result_bound)

    def delete_set(self, name: str) -> None:
        self._client.delete_set(name)

    def load_table(self, curve: str, path: str | os.PathLike[str]) -> None:
        """Takes a file from `scotopic table build`."""
        self._client.load_table(curve, path)

    def decrypt(
        self,
        keys: FunctionKey | str | Sequence[FunctionKey | str],
        ciphertext: Ciphertext,
        *,
        constant_time: bool = False,
    ) -> NDArray[np.int64]:
        """One result for each key. A string is the name of a stored key."""
        each = [keys] if isinstance(keys, FunctionKey | str) else keys
        files = [key if isinstance(key, str) else bytes(key) for key in each]
        return np.array(self._timed(constant_time).decrypt(files, bytes(ciphertext)), dtype=np.int64)

    def classify(self, name: str, ciphertext: Ciphertext, *, constant_time: bool = False) -> int:
        """The position of a stored set's largest score."""
        return self._timed(constant_time).decrypt_set(name, bytes(ciphertext))[0]

    def scores(self, name: str, ciphertext: Ciphertext, *, constant_time: bool = False) -> NDArray[np.int64]:
        """A stored set's results."""
        _, scores = self._timed(constant_time).decrypt_set(name, bytes(ciphertext))
        if scores is None:
            raise ValueError(f"the set {name!r} gives only a label; use classify")
        return np.array(scores, dtype=np.int64)


class Appliance(Client):
    """An emulated appliance on a loopback port, and its administrator's client. It forgets everything when closed."""

    def __init__(self, *, config: str = "zcu102-384", engine: Literal["model", "rtl"] = "model") -> None:
        """The default configuration serves every curve. The rtl engine needs a checkout's `make build`."""
        self._appliance = _native.Appliance(engine, config)
        self.url, self.certificates, self.token = self._appliance.access()
        self._client = _native.Client(self.url, self.certificates, self.token, None)

    def close(self) -> None:
        self._appliance.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
