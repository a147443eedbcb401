"""What each step of a pipeline does to features."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._rows import word
from .features import Array, Block, Columns, Feature, Fitted, Polynomials, Raw, degree, dense, name_of, refusal

Features = list[Feature]


def transform(step: Fitted, features: Features, columns: Columns) -> Features:
    if step is None or isinstance(step, str):
        return [] if step == "drop" else features
    if type(step).__module__.startswith("sklearn.feature_selection") and hasattr(step, "get_support"):
        return [features[index] for index in step.get_support(indices=True)]
    if name_of(step) not in _STEPS:
        raise refusal(step)
    return _STEPS[name_of(step)](step, features, columns)


def _pipeline(pipeline: Fitted, features: Features, columns: Columns) -> Features:
    for _, step in pipeline.steps:
        features = transform(step, features, columns)
    return features


def _scaled(features: Features, scales: Array, shifts: Array, columns: Columns) -> Features:
    """A column stays one, so that a later step can still fill it in."""
    places = [place for place, own in enumerate(features) if not isinstance(own, Raw)]
    others = [features[place] for place in places]
    block = Block(
        len(others), degree(others), lambda w: columns.pull(others, w * scales[places]).shifted(w @ shifts[places])
    )
    outputs = iter(block.outputs())
    return [
        replace(own, scale=own.scale * scale, shift=own.shift * scale + shift)
        if isinstance(own, Raw)
        else next(outputs)
        for own, scale, shift in zip(features, scales, shifts, strict=True)
    ]


def _weighted(owner: Fitted, name: str, features: Features, columns: Columns) -> Features:
    weight = (owner.transformer_weights or {}).get(name, 1.0)
    return _scaled(features, np.full(len(features), float(weight)), np.zeros(len(features)), columns)


def _by_column(step: Fitted, features: Features, columns: Columns) -> Features:
    names, outputs = list(getattr(step, "feature_names_in_", ())), []
    for name, own, chosen in step.transformers_:
        if isinstance(chosen, slice) and str in (type(chosen.start), type(chosen.stop)):
            first, last = names.index(chosen.start or names[0]), names.index(chosen.stop or names[-1])
            chosen = slice(first, last + 1)
        elif not isinstance(chosen, slice):
            chosen = [names.index(key) if isinstance(key, str) else key for key in np.atleast_1d(chosen).tolist()]
        if taken := [features[place] for place in np.arange(len(features))[chosen]]:
            outputs += _weighted(step, name, transform(own, taken, columns), columns)
    return outputs


def _union(step: Fitted, features: Features, columns: Columns) -> Features:
    parts = (_weighted(step, name, transform(own, features, columns), columns) for name, own in step.transformer_list)
    return [feature for part in parts for feature in part]


def _identity(step: Fitted, features: Features, _: Columns) -> Features:
    if step.func is not None:
        raise refusal(step, "has a function of its own; apply that before the pipeline")
    return features


def _scaler(step: Fitted, features: Features, columns: Columns) -> Features:
    if getattr(step, "clip", False):
        raise refusal(step, "clips, which no polynomial does")
    shifts, ones = dense(step.transform(np.array([[0.0], [1.0]]).repeat(len(features), axis=1)))
    return _scaled(features, ones - shifts, shifts, columns)


def _projection(step: Fitted, features: Features, columns: Columns) -> Features:
    columns.use(features)
    images = dense(step.transform(np.eye(len(features) + 1, len(features), -1)))
    shifts, matrix = images[0], (images[1:] - images[0]).T
    return Block(
        len(matrix), degree(features), lambda w: columns.pull(features, w @ matrix).shifted(w @ shifts)
    ).outputs()


def _polynomial(step: Fitted, features: Features, columns: Columns) -> Features:
    powers = step.powers_
    degrees = powers @ [degree([own]) for own in features]
    if degrees.max() > 2:
        raise refusal(step, f"gives a polynomial of degree {degrees.max()}, and the most is two")
    columns.use(features)
    is_product = powers.sum(axis=1) == 2
    pairs = np.array([np.repeat(np.arange(len(features)), row) for row in powers[is_product]], dtype=int).reshape(-1, 2)

    def pull(weights: Array) -> Polynomials:
        total = columns.pull(features, weights[:, ~is_product] @ powers[~is_product])
        total.shifted(weights[:, degrees == 0].sum(axis=1))
        if not is_product.any():
            return total
        rows, forms = columns.affine(features)[1:], np.zeros((len(weights), len(features), len(features)))
        forms[:, pairs[:, 0], pairs[:, 1]] = weights[:, is_product]
        return total + Polynomials(np.zeros_like(total.linear), rows.T @ forms @ rows)

    return Block(len(powers), int(degrees.max()), pull).outputs()


def _imputer(step: Fitted, features: Features, _: Columns) -> Features:
    if word(step.missing_values) != "":
        raise refusal(step, f"takes {step.missing_values!r} for a missing value; put NaN in its place first")

    def filled(own: Feature, value: Fitted) -> Feature:
        if not isinstance(own, Raw) or own.is_flag or own.fill is not None:
            return own
        return replace(own, fill=value if (own.scale, own.shift) == (1, 0) else (value - own.shift) / own.scale)

    def flag(own: Feature) -> Feature:
        assert isinstance(own, Raw), "only a column can have missing values"
        return Raw(own.column, is_flag=True)

    kept = [filled(own, value) for own, value in zip(features, step.statistics_, strict=True) if word(value) != ""]
    return kept + [flag(features[place]) for place in (step.indicator_.features_ if step.add_indicator else ())]


def _encoder(step: Fitted, features: Features, columns: Columns) -> Features:
    """Each output is a weighted sum of the categories' flags. Encoding each category in turn shows the weights."""
    raws = [own for own in features if isinstance(own, Raw) and (own.scale, own.shift, own.is_flag) == (1, 0, False)]
    if len(raws) < len(features):
        raise refusal(step, "must take the table's own columns, or those of an imputer")
    takes_others, categories = step.handle_unknown != "error", step.categories_
    kind = float if all(own.dtype.kind in "iuf" for own in categories) else object

    def encode(place: int, values: list[object]) -> Array:
        rows = np.array([[own[0] for own in categories]] * len(values), dtype=kind)
        rows[:, place] = values
        return dense(step.transform(rows))

    base = encode(0, [categories[0][0]])[0]
    shifts, tables = base.copy(), []
    for place, (raw, own) in enumerate(zip(raws, categories, strict=True)):
        columns.categorise(raw, own, takes_others)
        unknown = "\0" if own.dtype.kind not in "iuf" else np.nanmax(own) + 1
        other = encode(place, [unknown])[0] if takes_others else base
        shifts += other - base
        tables.append(encode(place, list(own)) - other)
    if not all(np.isfinite(table).all() for table in tables):
        raise refusal(step, "encodes a value as NaN; put an imputer before it")

    def pull(weights: Array) -> Polynomials:
        starts = columns.starts()
        linear = np.zeros((len(weights), starts[-1]))
        for raw, table in zip(raws, tables, strict=True):
            linear[:, starts[raw.column] : starts[raw.column + 1]] += weights @ table.T
        return Polynomials(linear).shifted(weights @ shifts)

    return Block(len(base), 1, pull).outputs()


_STEPS: dict[str, Callable[[Fitted, Features, Columns], Features]] = {
    "Pipeline": _pipeline,
    "ColumnTransformer": _by_column,
    "FeatureUnion": _union,
    "FunctionTransformer": _identity,
    "PolynomialFeatures": _polynomial,
    "SimpleImputer": _imputer,
    **dict.fromkeys(["OneHotEncoder", "OrdinalEncoder"], _encoder),
    **dict.fromkeys(["StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"], _scaler),
    **dict.fromkeys(["PCA", "IncrementalPCA", "TruncatedSVD", "LinearDiscriminantAnalysis"], _projection),
}
