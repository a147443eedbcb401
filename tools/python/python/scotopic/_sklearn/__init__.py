"""scikit-learn's estimators as polynomials. It reads fitted objects, and does not import the library."""

import json
import warnings

import numpy as np

from .. import _names, _native, _rows
from .estimators import decision
from .features import Columns, Feature, Fitted, Polynomials, Raw, degree, dense, name_of, refusal
from .transformers import transform

# Rows that an estimator's decision is checked on.
_MOST_ROWS = 2000
_LABELS = {"b": "boolean", "i": "integer", "u": "integer", "f": "float"}


def _steps(fitted: Fitted) -> list[Fitted]:
    if name_of(fitted) in ("GridSearchCV", "RandomizedSearchCV") and hasattr(fitted, "best_estimator_"):
        return _steps(fitted.best_estimator_)
    if name_of(fitted) == "Pipeline":
        return [*(step for _, step in fitted.steps[:-1]), *_steps(fitted.steps[-1][1])]
    return [fitted]


class Original:
    """A fitted estimator or pipeline, and the rows that calibrate its model."""

    def __init__(self, fitted: Fitted, X: _rows.Rows) -> None:
        *steps, last = _steps(fitted)
        self.name = name_of(last)
        if not self.name.isidentifier():
            raise refusal(last)
        if not hasattr(last, "n_features_in_"):
            raise refusal(last, "has not been fitted")
        first = next(step for step in [*steps, last] if hasattr(step, "n_features_in_"))
        width, names = first.n_features_in_, [str(name) for name in getattr(first, "feature_names_in_", ())]
        if names and (found := _names.columns(X)) and found != names:
            X = X[[X.columns[place] for place in _names.places(found, names, "the estimator was fitted on")]]
        if np.shape(X)[1:] != (width,):
            raise ValueError(f"X must have rows of {width} features, and has the shape {np.shape(X)}")
        columns = Columns(names or [f"column {number + 1}" for number in range(width)])
        features: list[Feature] = [Raw(column) for column in range(width)]
        with warnings.catch_warnings():
            # The steps are tried on bare arrays, and on categories that they do not know.
            warnings.simplefilter("ignore", UserWarning)
            for step in steps:
                features = transform(step, features, columns)
            rows = X
            for step in steps:
                rows = rows if step is None or isinstance(step, str) else step.transform(rows)
            self._decision = decision(last, dense(rows[:_MOST_ROWS]))
            self.predictions = np.asarray((last.predict if hasattr(last, "predict") else last.mahalanobis)(rows))
        columns.use(features)
        weights = self._decision.weights
        if weights.ndim == 2:
            scores = columns.pull(features, weights[:, 1:]).shifted(weights[:, 0])
        elif degree(features) > 1:
            raise refusal(last, "is quadratic in features that are quadratic themselves, and the most degree is two")
        else:
            affine = columns.affine(features)
            scores = Polynomials(np.zeros((len(weights), affine.shape[1])), affine.T @ weights @ affine)
        self._forms = scores.forms()
        categories = {place for place, own in enumerate(columns.kinds) if own["kind"] != "number"}
        self.samples = _native.Samples.of_columns(_rows.table(X, width, (), categories), json.dumps(columns.kinds))

    def quantise(self) -> _native.Model:
        classes, link = self._decision.classes, self._decision.link
        task = "values" if classes is None else "votes" if self._decision.has_votes else "classes"
        labels = np.array([] if classes is None else classes.tolist())
        output = json.dumps({"task": task, "link": link, "labels": _LABELS.get(labels.dtype.kind, "text")})
        forms, names = [form.tobytes() for form in self._forms], [_rows.word(label) for label in labels]
        return _native.quantise(self._forms.shape[1:], forms, output, names, self.samples)
