"""Talking to an appliance, and running one in this process."""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._encryptor import Batch, Encryptor
from ._file import File
from ._scheme import Ciphertext, FunctionKey, KeySet
from ._waiting import watch

Ciphertexts = Ciphertext | Batch | Sequence[Ciphertext]
# A request has at most so many rows and bytes. The first has few rows, and later ones grow while they are quick.
_FIRST_ROWS, _MOST_ROWS, _MOST_BYTES, _QUICK_SECONDS = 16, 1024, 8 << 20, 2.0


def _missing(code: str, index: int, what: str) -> _native.ApplianceError:
    error = _native.ApplianceError(f"the ciphertext at index {index} gives no {what}")
    error.code = code
    return error


class Client:
    """Threads may share one."""

    def __init__(
        self, url: str, *, ca: str | os.PathLike[str], token: str | None = None, timeout: float | None = 600
    ) -> None:
        """`ca` is a PEM file with the only certificates to trust, and `timeout` the seconds of silence to allow."""
        self.url, self._client = url, _native.Client(url, Path(ca).read_text(), token, timeout)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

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
        file = key._for_appliance()
        watch("storing the key", lambda _: self._client.put_key(name, file))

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
        watch(
            "storing the keys",
            lambda _: self._client.put_set(name, bytes(keys), reveal == "label", quota, result_bound),
        )

    def delete_set(self, name: str) -> None:
        self._client.delete_set(name)

    def load_table(self, curve: str, path: str | os.PathLike[str]) -> None:
        """Takes a file from `scotopic table build`."""
        watch("loading the table", lambda _: self._client.load_table(curve, path))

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
        results = watch("decrypting", lambda _: self._timed(constant_time).decrypt(files, bytes(ciphertext)))
        return np.array(results, dtype=np.int64)

    def _ask(
        self, name: str, ciphertexts: Ciphertexts, constant_time: bool = False, public: Encryptor | None = None
    ) -> tuple[list[list[int]], bool, list[int]]:
        """The scores, and whether the largest is not the answer; or else the labels."""
        client = self._timed(constant_time)
        each = [own._inner for own in ([ciphertexts] if isinstance(ciphertexts, Ciphertext) else ciphertexts)]
        if not each:
            raise ValueError("there are no ciphertexts")
        if public is not None and not all(map(public._inner.made, each)):
            raise ValueError("the public key is from another set-up than the ciphertexts")

        def ask(progress: _native.Progress) -> tuple[list[list[int]], bool, list[int]]:
            scores: list[list[int]] = []
            labels: list[int] = []
            size, most, unranked = _FIRST_ROWS, min(_MOST_ROWS, _MOST_BYTES // len(each[0].to_bytes())), False
            while (done := len(scores) + len(labels)) < len(each) and not progress.stopped():
                progress.set(done, len(each))
                start = time.monotonic()
                rows, unranked, classes = client.decrypt_set(name, each[done : done + min(size, most)])
                size *= 4 if time.monotonic() - start < _QUICK_SECONDS else 1
                for row in rows:
                    if None in row:
                        raise _missing("no_result", len(scores), "result within its keys' bound")
                    scores.append([score or 0 for score in row])
                for label in classes:
                    if label is None:
                        raise _missing("no_label", len(labels), "label")
                    labels.append(label)
            return scores, unranked, labels

        return watch("decrypting", ask)

    def _scores(
        self, name: str, ciphertexts: Ciphertexts, constant_time: bool = False, public: Encryptor | None = None
    ) -> list[list[int]]:
        if scores := self._ask(name, ciphertexts, constant_time, public)[0]:
            return scores
        raise ValueError(f"the set {name!r} gives only a label; use classify or predict")

    @overload
    def classify(self, name: str, ciphertext: Ciphertext, *, constant_time: bool = False) -> int: ...
    @overload
    def classify(
        self, name: str, ciphertext: Batch | Sequence[Ciphertext], *, constant_time: bool = False
    ) -> NDArray[np.int64]: ...
    def classify(self, name: str, ciphertext: Ciphertexts, *, constant_time: bool = False) -> int | NDArray[np.int64]:
        """The position of a stored set's largest score. A single score gives 1 if it is above zero."""
        scores, unranked, labels = self._ask(name, ciphertext, constant_time)
        if unranked:
            raise ValueError(f"the scores of the set {name!r} are values or votes; use predict")
        labels += [int(row[0] > 0) if len(row) == 1 else row.index(max(row)) for row in scores]
        return labels[0] if isinstance(ciphertext, Ciphertext) else np.array(labels, dtype=np.int64)

    def scores(self, name: str, ciphertext: Ciphertexts, *, constant_time: bool = False) -> NDArray[np.int64]:
        """A stored set's results. A batch gives a row for each ciphertext."""
        scores = self._scores(name, ciphertext, constant_time)
        return np.array(scores[0] if isinstance(ciphertext, Ciphertext) else scores, dtype=np.int64)

    def predict(self, name: str, ciphertexts: Ciphertexts, public: Encryptor) -> NDArray[Any]:
        """As `Model.predict`, from a stored set. The model's public key says what its scores mean."""
        scores, _, labels = self._ask(name, ciphertexts, public=public)
        return public._schema.predictions(scores) if scores else public._schema.labels(labels)

    def decision_function(self, name: str, ciphertexts: Ciphertexts, public: Encryptor) -> NDArray[np.float64]:
        """As `Model.decision_function`, from a set that reveals scores."""
        return public._schema.values(self._scores(name, ciphertexts, public=public))

    def predict_proba(self, name: str, ciphertexts: Ciphertexts, public: Encryptor) -> NDArray[np.float64]:
        """As `Model.predict_proba`, from a set that reveals scores."""
        public._schema.check_probabilities()
        return public._schema.probabilities(self._scores(name, ciphertexts, public=public))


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
