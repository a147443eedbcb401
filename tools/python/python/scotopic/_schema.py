"""What is public about a model: how it reads samples, and what its scores mean."""

import json
import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _rows


class Schema:
    def __init__(self, native: _native.Meaning) -> None:
        self._native, fields = native, json.loads(native.to_json())
        self.output: dict[str, Any] = fields.get("output", {})
        self.class_names: list[str] = fields["classes"]
        self.feature_names: list[str] = fields["input"].get("names", [])
        kinds = [column["kind"] for column in fields["input"].get("columns", [])]
        self.width: int = len(kinds) or fields["features"]
        self._categories = {place for place, kind in enumerate(kinds) if kind != "number"}
        self.is_regression = self.output.get("task") == "values"

    def read(self, rows: _rows.Rows) -> _native.Samples:
        """Warns of what it changes, as the command does."""
        samples = self._native.read(_rows.table(rows, self.width, self.feature_names, self._categories))
        for note in samples.notes():
            warnings.warn(note, stacklevel=4)
        return samples

    def labels(self, classes: Sequence[int | None]) -> NDArray[Any]:
        """In the type that they were trained with."""
        names, kind = np.array(self.class_names), self.output.get("labels")
        if not self.class_names:
            return np.array(classes, dtype=np.int64)
        if kind == "integer" or (kind is None and all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names)):
            names = names.astype(np.int64)
        elif kind == "boolean" or (kind is None and self.class_names == ["False", "True"]):
            names = names == "True"
        elif kind == "float":
            names = names.astype(np.float64)
        return names[np.array(classes, dtype=np.intp)]

    def predictions(self, scores: list[list[int]]) -> NDArray[Any]:
        return (
            self.values(scores) if self.is_regression else self.labels([own[0] for own in self._native.answers(scores)])
        )

    def values(self, scores: list[list[int]]) -> NDArray[np.float64]:
        """A network's scores have no unit, and stay as they are."""
        values = np.array([own[1] for own in self._native.answers(scores)] if self.output else scores, dtype=np.float64)
        return values[:, 0] if values.shape[1] == 1 else values

    def check_probabilities(self) -> None:
        if "link" not in self.output:
            raise ValueError("this model has no probabilities; decision_function gives its scores")

    def probabilities(self, scores: list[list[int]]) -> NDArray[np.float64]:
        return np.array([own[2] for own in self._native.answers(scores)])
