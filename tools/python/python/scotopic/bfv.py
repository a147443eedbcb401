"""BFV: thousands of integers in a ciphertext, and a whole expression in one request.

What could wrap around the plaintext modulus raises `OverflowError` before it runs.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import integers
from ._client import Client
from ._file import Checked, File, Wrapper
from ._waiting import watch

__all__ = [
    "Ciphertext",
    "Circuit",
    "Keys",
    "Parameters",
    "PublicKey",
    "RelinearisationKey",
    "RotationKey",
    "SecretKey",
    "evaluate",
    "run",
]


class Parameters(Wrapper[_native.BfvParameters]):
    """Only files that the `fhe` crate wrote need them. Ours state their own."""

    _NATIVE = _native.BfvParameters

    def _facts(self) -> dict[str, object]:
        return dict(zip(("degree", "plaintext_modulus"), self._inner.sizes(), strict=True))


class _Foreign(File):
    """A file in the form of the `fhe` crate."""

    _KIND: ClassVar[str]

    def __init__(self, file: bytes, parameters: Parameters | None = None) -> None:
        self._file, self._stated = file, _native.describe_lattice(file)
        if not (kind := self._stated.get("kind", self._KIND)).startswith(self._KIND):
            raise ValueError(f"expected a {self._KIND}, and this is a {kind}")
        self.parameters = parameters or Parameters(_native.BfvParameters.of_file(file))

    @classmethod
    def from_bytes(cls, file: bytes, parameters: Parameters | None = None) -> Self:
        return cls(bytes(file), parameters)

    @classmethod
    def load(cls, path: str | os.PathLike[str], parameters: Parameters | None = None) -> Self:
        return cls(Path(path).read_bytes(), parameters)

    def __bytes__(self) -> bytes:
        return self._file

    def __reduce__(self) -> tuple[Any, Any]:
        return type(self), (self._file, self.parameters)

    def _facts(self) -> dict[str, object]:
        bound = self._stated.get("bound", "")
        return self.parameters._facts() | ({"bound": int(bound)} if bound.isdigit() else {})


class Ciphertext(_Foreign):
    _KIND = "bfv-ciphertext"


class RelinearisationKey(_Foreign):
    """For a product of ciphertexts."""

    _KIND = "bfv-relinearisation-key"


class RotationKey(_Foreign):
    """For `rotate`, `swap`, `sum` and `@`."""

    _KIND = "bfv-rotation-key"


class PublicKey(_Foreign):
    _KIND = "bfv-public-key"

    def encrypt(
        self,
        values: ArrayLike,
        *,
        bound: int | None = None,
        modular: bool = False,
        coefficients: bool = False,
        show_length: bool = False,
    ) -> Ciphertext:
        """As `scotopic bfv encrypt`."""
        plain, flags = integers("the values", values, 1).tolist(), (modular, coefficients, show_length)
        return Ciphertext(self.parameters._inner.encrypt(self._file, plain, bound, flags), self.parameters)


class SecretKey(_Foreign):
    _KIND = "bfv-secret-key"
    _SECRET = True

    def decrypt(self, ciphertext: Ciphertext, *, coefficients: bool = False) -> NDArray[np.int64]:
        """Every slot. It refuses a ciphertext whose noise may have spoilt one."""
        return np.array(self.parameters._inner.decrypt(self._file, bytes(ciphertext), coefficients), dtype=np.int64)

    def rotation_key(self) -> RotationKey:
        return RotationKey(
            watch("making keys", lambda _: self.parameters._inner.rotation_key(self._file)), self.parameters
        )


@dataclass(frozen=True)
class Keys:
    """One set-up. Only `secret` needs hiding."""

    secret: SecretKey
    public: PublicKey
    relinearisation: RelinearisationKey

    @classmethod
    def generate(
        cls, degree: int = 8192, *, result_bound: int | None = None, plaintext_modulus: int | None = None
    ) -> Self:
        """As `scotopic bfv keygen`."""
        own = Parameters(_native.BfvParameters.standard(degree, result_bound, plaintext_modulus))
        secret, public, relinearisation = own._inner.generate()
        return cls(SecretKey(secret, own), PublicKey(public, own), RelinearisationKey(relinearisation, own))

    @cached_property
    def rotation(self) -> RotationKey:
        return self.secret.rotation_key()

    @property
    def evaluation(self) -> list[RelinearisationKey | RotationKey]:
        """What an expression may need."""
        return [self.relinearisation, self.rotation]


Operands = Mapping[str, Ciphertext | ArrayLike]
# An expression of sums and plain operands needs only the parameters, which any of them has.
Evaluation = list[RelinearisationKey | RotationKey | PublicKey] | list[RelinearisationKey | RotationKey]


class Circuit(Checked):
    """An expression with its plain operands and the keys that it needs. `put_key` stores it."""

    @classmethod
    def _check(cls, file: bytes) -> None:
        if _native.describe_lattice(file).get("kind") != "bfv-circuit":
            raise ValueError("it is not a BFV circuit")

    @classmethod
    def compile(
        cls,
        expression: str,
        operands: Operands | None = None,
        keys: Evaluation | None = None,
        *,
        length: int | None = None,
        modular: bool = False,
        coefficients: bool = False,
    ) -> Self:
        """Names that are not operands are its inputs. With `length`, they must state at most that many values."""
        operands, files = operands or {}, list[_Foreign](keys or ())
        files += [own for own in operands.values() if isinstance(own, Ciphertext)]
        if not files:
            raise ValueError("give a key or a ciphertext, for its parameters")
        given = {
            name: bytes(own) if isinstance(own, Ciphertext) else integers(name, own, 0, 1, 2).tolist()
            for name, own in operands.items()
        }
        found = [
            next((bytes(key) for key in files if isinstance(key, kind)), None)
            for kind in (RelinearisationKey, RotationKey)
        ]
        native = files[0].parameters._inner
        return cls(
            watch("compiling", lambda _: native.compile(expression, given, found, length, (modular, coefficients)))
        )

    def _facts(self) -> dict[str, object]:
        stated = _native.describe_lattice(self._file)
        return {"inputs": stated["inputs"].split(","), "gates": int(stated["gates"]), "bytes": len(self._file)}


def run(circuit: Circuit | str, ciphertexts: Mapping[str, Ciphertext], *, on: Client) -> Ciphertext:
    """A string is the name of a stored circuit."""
    if not ciphertexts:
        raise ValueError("a circuit takes at least one ciphertext")
    parameters, key = (
        next(iter(ciphertexts.values())).parameters,
        circuit if isinstance(circuit, str) else bytes(circuit),
    )
    files = {name: bytes(own) for name, own in ciphertexts.items()}
    return Ciphertext(watch("computing", lambda _: parameters._inner.run(on._client, key, files)), parameters)


def evaluate(expression: str, operands: Operands, keys: Evaluation | None = None, *, on: Client) -> Ciphertext:
    """Compiles the expression, and sends it with its ciphertexts in one request."""
    ciphertexts = {name: own for name, own in operands.items() if isinstance(own, Ciphertext)}
    return run(Circuit.compile(expression, operands, keys), ciphertexts, on=on)
