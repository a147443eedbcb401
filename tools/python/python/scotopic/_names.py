"""The names that a DataFrame or a Series gives to its values. pandas is not imported."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _native


def is_frame(values: object) -> bool:
    return hasattr(values, "columns")


def index(values: object) -> list[str]:
    """Of a Series, or of a DataFrame's rows."""
    labels = getattr(values, "index", ())
    return [] if callable(labels) else [str(label) for label in labels]


def labels(values: object) -> list[str]:
    """Along the last axis: a DataFrame's columns, or a Series' index."""
    return [str(label) for label in getattr(values, "columns", ())] or index(values)


def columns(values: object) -> list[str]:
    """As `labels`, unless they are only the numbers that pandas gives."""
    names = labels(values)
    return [] if names == [str(number) for number in range(len(names))] else names


def places(found: Sequence[str], wanted: Sequence[str], whose: str) -> list[int]:
    """Where each wanted column is. It warns of the others."""
    try:
        chosen = _native.positions(list(wanted), list(found), whose)
    except ValueError as error:
        raise ValueError(f"{error}; .to_numpy() takes the columns in their order") from None
    if rest := [found[place] for place in sorted(set(range(len(found))) - set(chosen))]:
        warnings.warn(f"left out: {', '.join(map(repr, rest))}", stacklevel=5)
    return chosen


def select(values: ArrayLike, wanted: Sequence[str], whose: str) -> ArrayLike:
    """The wanted columns in their order, if both sides have names."""
    if not wanted or not (found := columns(values)):
        return values
    chosen = np.asarray(values)[..., places(found, wanted, whose)]
    return np.array(chosen.tolist()) if chosen.dtype == object else chosen
