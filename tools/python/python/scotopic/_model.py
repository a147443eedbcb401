"""Models whose scores are quadratic functions of a sample."""

import json
import secrets
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _rows, _sklearn
from ._client import Client
from ._encryptor import Encryptor
from ._file import Wrapper
from ._report import Report
from ._rows import Rows
from ._schema import Schema
from ._scheme import KeySet
from ._waiting import watch


class Rounding(TypedDict, total=False):
    """As the flags of `scotopic model import`."""

    range: tuple[float, float]
    input_bound: int
    projection_bound: int
    diagonal_bound: int


class Training(Rounding, total=False):
    """As the flags of `scotopic model train`."""

    hidden: int
    epochs: int
    learning_rate: float
    weight_decay: float
    dropout: float
    seed: int


def _json(settings: object) -> str:
    return json.dumps(settings, default=lambda value: value.tolist())


def _checked(model: _native.Model, loss: float | None, allow_loss: bool) -> _native.Model:
    if loss is not None and not allow_loss:
        raise ValueError(f"quantising costs {100 * loss:.1f} points of accuracy; allow_loss=True accepts that")
    return model


class Model(Wrapper[_native.Model]):
    """Its file is that of `scotopic model train`."""

    _NATIVE = _native.Model
    #: How it compares with the estimator that it has just been made from.
    report: Report | None = None

    @classmethod
    def built_in(cls, name: str) -> Self:
        """`digits`, `mnist` or `fashion`."""
        return cls(_native.Model.built_in(name))

    @classmethod
    def from_sklearn(cls, fitted: object, X: Rows, *, allow_loss: bool = False) -> Self:
        """From an estimator or a pipeline whose decision is a polynomial of degree at most two.

        X is rows like those to come, such as the training data. It gives each feature its range and its precision.
        """
        original = _sklearn.Original(fitted, X)
        model = cls(watch("quantising", lambda _: original.quantise()))
        bound, excess = model._inner.score_bound()
        if excess:
            raise ValueError(excess)
        found = model._schema.predictions(model._clear_scores(original.samples))
        model.report = Report.compare(original.name, original.predictions, found, model._schema.output["task"], bound)
        if not model.report.is_faithful and not allow_loss:
            advice = "regularise it, or scale its features; allow_loss=True accepts it"
            raise ValueError(f"the estimator needs more precision than a score has ({model.report}); {advice}")
        return model

    @classmethod
    def train(
        cls,
        X: Rows,
        y: Rows,
        *,
        regression: bool = False,
        categorical: Sequence[str] = (),
        allow_loss: bool = False,
        **settings: Unpack[Training],
    ) -> Self:
        """A quadratic network, or a ridge regression. Columns of words, and those that are named, are categories."""
        typed = [str(name) for name, kind in getattr(X, "dtypes", {}).items() if str(kind) == "category"]
        categories = sorted({*categorical, *typed})
        samples = _native.Samples(_rows.table(X, None, categories=categories), categories)
        for note in samples.notes():
            warnings.warn(note, stacklevel=2)
        if regression and settings:
            raise TypeError(f"a regression takes no {', '.join(settings)}")
        if regression:
            targets = np.asarray(y, dtype=np.float64).ravel().tolist()
            return cls(watch("training", lambda _: _native.regress(samples, targets)))
        labels = _rows.labels(y)
        return cls(
            _checked(*watch("training", lambda own: _native.train(samples, labels, _json(settings), own)), allow_loss)
        )

    @classmethod
    def from_weights(
        cls,
        projection: ArrayLike,
        diagonals: ArrayLike,
        X: Rows = None,
        y: Rows = None,
        *,
        bias: int = 1,
        allow_loss: bool = False,
        **settings: Unpack[Rounding],
    ) -> Self:
        """As `scotopic model import`. With X and y, the bounds are chosen and checked on real samples."""
        layers = [json.dumps(np.asarray(layer, dtype=np.float64).tolist()) for layer in (projection, diagonals)]
        data = None if X is None else (_rows.table(X, np.shape(projection)[-1] - 1), _rows.labels(y))
        return cls(
            _checked(
                *watch("quantising", lambda _: _native.import_network(layers, bias, _json(settings), data)), allow_loss
            )
        )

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

    @property
    def score_bound(self) -> int:
        """No input gives an integer score of a larger magnitude."""
        return self._inner.score_bound()[0]

    def _clear_scores(self, samples: _native.Samples) -> list[list[int]]:
        return watch("scoring", lambda progress: self._inner.scores(samples, progress))

    def _scores(self, samples: _native.Samples, on: Client | None) -> list[list[int]]:
        if on is None:
            return self._clear_scores(samples)
        (public, keys), name = self.keygen(), f"predict-{secrets.token_hex(8)}"
        batch = public._encrypt(samples)
        try:
            on.put_set(name, keys, reveal="scores")
            return on._scores(name, batch)
        finally:
            with suppress(_native.ApplianceError):
                on.delete_set(name)

    def scores(self, sample: Rows, *, on: Client | None = None) -> NDArray[np.int64]:
        """The integers that an appliance gives: those of one sample, or a row for each of several."""
        scores = self._scores(self._schema.read(sample), on)
        return np.array(scores[0] if len(scores) == 1 else scores, dtype=np.int64)

    def predict(self, X: Rows, on: Client | None = None) -> NDArray[Any]:
        """Each row's label, or its value. In the clear, they are exactly an appliance's answers.

        With `on`, it makes keys, stores them there for this call, encrypts the rows and sends them.
        """
        return self._schema.predictions(self._scores(self._schema.read(X), on))

    def decision_function(self, X: Rows, on: Client | None = None) -> NDArray[np.float64]:
        """The scores in the original's units. Two classes have one, which is above zero for the second."""
        return self._schema.values(self._scores(self._schema.read(X), on))

    def predict_proba(self, X: Rows, on: Client | None = None) -> NDArray[np.float64]:
        """A column for each class."""
        self._schema.check_probabilities()
        return self._schema.probabilities(self._scores(self._schema.read(X), on))

    def evaluate(self, X: Rows, y: Rows) -> float:
        """The accuracy, or a regression's R^2, of an appliance's answers."""
        samples = self._schema.read(X)
        if self._schema.is_regression:
            return self._inner.r_squared(samples, np.asarray(y, dtype=np.float64).ravel().tolist())
        labels = _rows.labels(y)
        return watch("scoring", lambda _: self._inner.accuracy(samples, labels))

    def keygen(
        self,
        *,
        curve: str | None = None,
        constant_time: bool = True,
        result_bound: int | None = None,
        public_projection: bool = False,
    ) -> tuple[Encryptor, KeySet]:
        """The public key and the appliance's set, from a new master key that is then forgotten.

        The default curve is `bls12-381`. With `public_projection` the public key holds a network's first layer, and a
        ciphertext has only one value for each hidden unit.
        """
        encryptor, keys = watch(
            "making keys", lambda _: self._inner.issue(curve, constant_time, result_bound, public_projection)
        )
        return Encryptor(encryptor), KeySet.from_bytes(keys)

    def _facts(self) -> dict[str, object]:
        hidden, scores, has_forms = self._inner.shape()
        kind = "network" if not has_forms else "linear" if hidden else "quadratic"
        task = self._schema.output.get("task", "classes")
        return {"kind": kind, "features": self._schema.width, "scores": scores, "answers": task}
