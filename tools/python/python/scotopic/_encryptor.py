"""A model's public key, and the ciphertexts of many samples."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self, overload

from . import _native
from ._file import File, Wrapper
from ._rows import Rows
from ._schema import Schema
from ._scheme import Ciphertext
from ._waiting import watch


class Batch(File):
    """Ciphertexts in order. Its file is that of `scotopic encrypt`."""

    def __init__(self, ciphertexts: Iterable[Ciphertext]) -> None:
        self._each = list(ciphertexts)

    @classmethod
    def from_bytes(cls, file: bytes) -> Self:
        return cls(map(Ciphertext, _native.split_ciphertexts(bytes(file))))

    def __bytes__(self) -> bytes:
        return b"".join(map(bytes, self._each))

    def __len__(self) -> int:
        return len(self._each)

    def __iter__(self) -> Iterator[Ciphertext]:
        return iter(self._each)

    @overload
    def __getitem__(self, index: int) -> Ciphertext: ...
    @overload
    def __getitem__(self, index: slice) -> "Batch": ...
    def __getitem__(self, index: int | slice) -> "Ciphertext | Batch":
        return Batch(self._each[index]) if isinstance(index, slice) else self._each[index]

    def _facts(self) -> dict[str, object]:
        return {"rows": len(self), **(self._each[0]._facts() if self._each else {})}


class Encryptor(Wrapper[_native.Encryptor]):
    """A model's public key. It holds no weight, unless it was made with `public_projection`."""

    _NATIVE = _native.Encryptor

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self._inner.meaning())

    @property
    def class_names(self) -> list[str]:
        """Empty if the classes have only their numbers."""
        return list(self._schema.class_names)

    @property
    def feature_names(self) -> list[str]:
        return list(self._schema.feature_names)

    def _encrypt(self, samples: _native.Samples) -> Batch:
        return Batch(map(Ciphertext, watch("encrypting", lambda progress: self._inner.encrypt(samples, progress))))

    def encrypt_rows(self, rows: Rows) -> Batch:
        """Columns are matched by name. A value beyond its feature's range counts as the end."""
        return self._encrypt(self._schema.read(rows))

    def encrypt(self, sample: Rows) -> Ciphertext | Batch:
        """One sample of any shape gives a ciphertext. Several rows give a batch, as with `encrypt_rows`."""
        batch = self._encrypt(self._schema.read(sample))
        return batch[0] if len(batch) == 1 else batch

    def _facts(self) -> dict[str, object]:
        curve, dimension = self._inner.header()
        return {"features": self._schema.width, "curve": curve, "dimension": dimension}
