"""Samples on their way to the native code: DataFrames, arrays and lists, with words and missing values."""

import numbers
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _names

# An array, a DataFrame, a Series, a sparse matrix or nested lists.
Rows = Any
Table = tuple[int, bytes, dict[int, list[str]], list[str], bool]


def word(value: object) -> str:
    """A category's or a label's text. That of a missing value is empty."""
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _array(values: Rows) -> NDArray[Any]:
    if np.ma.is_masked(values):
        return np.array(values.tolist(), dtype=object)
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    # NumPy makes text of the numbers in a list that also has words.
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array


def _split(values: Rows, width: int | None) -> tuple[list[NDArray[Any]], list[str]]:
    if _names.is_frame(values):
        columns = [values[label] for label in values.columns]
        if any(np.ndim(column) != 1 for column in columns):
            raise ValueError("several columns have one name")
        if width is None or len(columns) >= width or np.prod(values.shape) != width:
            return [np.asarray(column) for column in columns], _names.columns(values)
    array, names = _array(values), _names.columns(values) if width not in (None, 1) else []
    if array.size == 0 or (width is None and array.ndim < 2):
        raise ValueError(f"expected rows of features, and found the shape {array.shape}")
    is_one = bool(names) or array.size == width or (array.ndim < 2 and width != 1)
    return list(array.reshape(1 if is_one else len(array), -1).T), names


def table(values: Rows, width: int | None, names: Sequence[str] = (), categories: Collection[int | str] = ()) -> Table:
    """With a `width`, one sample may have any shape. `categories` are the places or names of columns of words."""
    columns, found = _split(values, width)
    if names and found:
        columns, found = [columns[place] for place in _names.places(found, names, "the model was trained on")], [*names]
    cells, words = np.empty((len(columns[0]) if columns else 0, len(columns)), dtype=np.float32), {}
    for place, column in enumerate(columns):
        is_category = place in categories or (bool(found) and found[place] in categories)
        if column.dtype == object and not is_category:
            present = [np.nan if word(value) == "" else value for value in column]
            column = np.array(present, dtype=float) if all(isinstance(v, numbers.Real) for v in present) else column
        if column.dtype.kind not in "biufOUS" and not is_category:
            raise TypeError(f"{found[place] if found else 'a sample'} holds {column.dtype}, and not numbers or words")
        if is_category or column.dtype.kind in "OUS":
            distinct, column = np.unique([word(value) for value in column], return_inverse=True)
            words[place] = [str(own) for own in distinct]
        cells[:, place] = column
    return len(columns), cells.tobytes(), words, found, all(column.dtype.kind == "b" for column in columns)


def labels(values: Rows) -> list[str]:
    array = _array(values)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"expected one label for each sample, and found the shape {array.shape}")
    return [word(value) for value in array.ravel()]
