"""What every key, ciphertext and model has: a file, the same that the command reads and writes."""

import os
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar


class File(ABC):
    _SECRET: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def from_bytes(cls, file: bytes) -> Self: ...

    @abstractmethod
    def __bytes__(self) -> bytes: ...

    def _for_appliance(self) -> bytes:
        return bytes(self)

    def _facts(self) -> dict[str, object]:
        """What its repr shows, which is no secret."""
        return {"bytes": len(bytes(self))}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._facts().items())})"

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self.from_bytes, (bytes(self),)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls.from_bytes(Path(path).read_bytes())

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """The file appears whole or not at all, and a secret's has mode 0600."""
        target = Path(path).resolve() if overwrite else Path(path)
        draft = target.with_name(f".scotopic-{secrets.token_hex(8)}")
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if self._SECRET else 0o666)
        try:
            with open(descriptor, "wb") as file:
                file.write(bytes(self))
                file.flush()
                os.fsync(descriptor)
            # Unlike a rename, a link fails if its target exists.
            (os.replace if overwrite else os.link)(draft, target)
        except FileExistsError:
            raise FileExistsError(f"{target} exists; overwrite=True replaces it") from None
        finally:
            draft.unlink(missing_ok=True)


class Checked(File):
    """A file that is kept as its bytes."""

    def __init__(self, file: bytes) -> None:
        self._check(file)
        self._file = file

    @classmethod
    @abstractmethod
    def _check(cls, file: bytes) -> None: ...

    @classmethod
    def from_bytes(cls, file: bytes) -> Self:
        return cls(bytes(file))

    def __bytes__(self) -> bytes:
        return self._file


class _Native(Protocol):
    def to_bytes(self) -> bytes: ...


N = TypeVar("N", bound=_Native)


class Wrapper(File, Generic[N]):
    """A file whose contents a native object holds."""

    _NATIVE: ClassVar[type[Any]]

    def __init__(self, native: N) -> None:
        self._inner = native

    @classmethod
    def from_bytes(cls, file: bytes) -> Self:
        return cls(cls._NATIVE(bytes(file)))

    def __bytes__(self) -> bytes:
        return self._inner.to_bytes()
