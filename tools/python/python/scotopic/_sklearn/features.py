"""A pipeline's features, as polynomials of the coordinates that a data owner encrypts.

A feature is one column of the table, perhaps scaled and filled in, or else an output of a block. Nothing is multiplied
out until the estimator's weights are known. They are then pulled back through each block to the coordinates.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._rows import word

Array = NDArray[np.float64]
# Of scikit-learn, which is not imported.
Fitted = Any
MAX_QUADRATIC_COORDINATES = 1024


def name_of(fitted: Fitted) -> str:
    """A class from elsewhere may compute anything, so it keeps its module's name."""
    kind = type(fitted)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else f"{kind.__module__}.{kind.__name__}"


def refusal(fitted: Fitted, cause: str = "is not a polynomial of degree at most two that Scotopic knows") -> ValueError:
    return ValueError(f"{name_of(fitted)} {cause}")


def dense(matrix: Fitted) -> Array:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=np.float64)


@dataclass
class Polynomials:
    """Several, of a 1 followed by the coordinates: `linear @ z + z @ quadratic @ z`."""

    linear: Array
    quadratic: Array | None = None

    def __add__(self, other: "Polynomials") -> "Polynomials":
        parts = [own.quadratic for own in (self, other) if own.quadratic is not None]
        return Polynomials(self.linear + other.linear, np.sum(parts, axis=0) if parts else None)

    def shifted(self, constants: Array) -> "Polynomials":
        self.linear[:, 0] += constants
        return self

    def forms(self) -> Array:
        """A symmetric matrix for each, or if they are linear its first row."""
        count, size = self.linear.shape
        forms = (
            np.zeros((count, 1, size))
            if self.quadratic is None
            else (self.quadratic + self.quadratic.swapaxes(1, 2)) / 2
        )
        forms[:, 0, :] += self.linear / 2
        forms[:, :, 0] += self.linear[:, : forms.shape[1]] / 2
        return forms


@dataclass(frozen=True)
class Raw:
    """A column times `scale`, plus `shift`. With `is_flag`, it is 1 where the column has no value."""

    column: int
    scale: float = 1.0
    shift: float = 0.0
    fill: Any = None
    is_flag: bool = False


@dataclass(eq=False)
class Block:
    count: int
    degree: int
    #: From a row of weights for its outputs, to their weighted sum.
    pull: Callable[[Array], Polynomials]

    def outputs(self) -> list["Feature"]:
        return [(self, index) for index in range(self.count)]


Feature = Raw | tuple[Block, int]


def degree(features: Sequence[Feature]) -> int:
    return max((own[0].degree for own in features if not isinstance(own, Raw)), default=1)


class Columns:
    """How each column of the table is used, in the words of a model's file."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self.kinds: list[dict[str, Any]] = [{"kind": "unused"} for _ in names]

    def _declare(self, column: int, kind: dict[str, Any]) -> None:
        known = self.kinds[column]
        if known["kind"] != "unused" and any(known.get(key, value) != value for key, value in kind.items()):
            raise ValueError(f"the pipeline reads {self._names[column]} in two ways; give each way a copy of it")
        known.update(kind)

    def use(self, features: Sequence[Feature]) -> None:
        """Says that these will be pulled back."""
        for own in features:
            if isinstance(own, Raw):
                fill = None if own.fill is None else float(own.fill)
                self._declare(own.column, {"kind": "number", **({"flagged": True} if own.is_flag else {"fill": fill})})

    def categorise(self, raw: Raw, values: Sequence[object], takes_others: bool) -> None:
        fill = None if raw.fill is None else word(raw.fill)
        words = [word(value) for value in values]
        self._declare(raw.column, {"kind": "category", "values": words, "fill": fill, "takes_others": takes_others})

    def starts(self) -> NDArray[np.intp]:
        """Each column's first coordinate, and then their number. It holds once every use is known."""
        counts = [len(own.get("values", ())) or (own["kind"] == "number") + ("flagged" in own) for own in self.kinds]
        return np.cumsum([1, *counts])

    def pull(self, features: Sequence[Feature], weights: Array) -> Polynomials:
        """A weighted sum of the features for each row of weights."""
        starts, blocks = self.starts(), dict[Block, Array]()
        total = Polynomials(np.zeros((len(weights), starts[-1])))
        for own, weight in zip(features, weights.T, strict=True):
            if isinstance(own, Raw):
                total.linear[:, starts[own.column] + own.is_flag] += weight * own.scale
                total.linear[:, 0] += weight * own.shift
                continue
            if own[0] not in blocks:
                blocks[own[0]] = np.zeros((len(weights), own[0].count))
            blocks[own[0]][:, own[1]] += weight
        return sum((block.pull(own) for block, own in blocks.items()), total)

    def affine(self, features: Sequence[Feature]) -> Array:
        """The rows that give a 1, and each of these linear features."""
        size = self.starts()[-1]
        if size > MAX_QUADRATIC_COORDINATES:
            raise ValueError(
                f"a quadratic model takes at most {MAX_QUADRATIC_COORDINATES - 1} features, not {size - 1}"
            )
        return np.vstack([np.eye(1, size), self.pull(features, np.eye(len(features))).linear])
