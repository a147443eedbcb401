"""Each estimator's decision, as polynomials of its features."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .features import Array, Fitted, dense, name_of, refusal


@dataclass
class Decision:
    #: For each score, over a 1 and the features: a row of weights, or if it is quadratic a matrix.
    weights: Array
    #: None if the scores are the answer.
    classes: NDArray[Any] | None = None
    #: What makes probabilities of the scores.
    link: str | None = None
    has_votes: bool = False


def decision(fitted: Fitted, rows: Array) -> Decision:
    """`rows` are samples of its features."""
    name = name_of(fitted)
    is_linear = type(fitted).__module__.startswith("sklearn.linear_model") and hasattr(fitted, "coef_")
    if is_linear and name not in ("PoissonRegressor", "GammaRegressor", "TweedieRegressor"):
        return _linear(fitted, rows)
    if name not in _ESTIMATORS:
        raise refusal(fitted)
    return _ESTIMATORS[name](fitted, rows)


def _linear(fitted: Fitted, _: Array) -> Decision:
    weights = np.atleast_2d(dense(fitted.coef_))
    intercepts = np.broadcast_to(getattr(fitted, "intercept_", 0.0), len(weights))
    if name_of(fitted) == "SGDOneClassSVM":
        return Decision(np.c_[-fitted.offset_, weights], _OUTLIER_OR_NOT)
    is_softmax = name_of(fitted) in ("LogisticRegression", "LogisticRegressionCV", "LinearDiscriminantAnalysis")
    is_apart = getattr(fitted, "multi_class", "") == "ovr" or getattr(fitted, "solver", "") == "liblinear"
    has_link = is_softmax or getattr(fitted, "loss", "") == "log_loss"
    link = None if not has_link else "softmax" if is_softmax and not is_apart else "logistic"
    return Decision(np.c_[intercepts, weights], getattr(fitted, "classes_", None), link)


def _kernel_machine(fitted: Fitted, _: Array) -> Decision:
    power = {"linear": 1, "poly": fitted.degree}.get(fitted.kernel)
    if power not in (1, 2):
        kernel = f"a kernel of degree {power}" if power else f"the kernel {fitted.kernel!r}"
        raise refusal(fitted, f"has {kernel}; Scotopic takes 'linear', and 'poly' up to degree 2")
    gamma, constant = (1.0, 0.0) if fitted.kernel == "linear" else (fitted._gamma, fitted.coef0)
    vectors, duals = gamma * dense(fitted.support_vectors_), dense(fitted.dual_coef_)
    vectors = np.c_[np.full(len(vectors), constant), vectors]
    classes = _OUTLIER_OR_NOT if name_of(fitted) == "OneClassSVM" else getattr(fitted, "classes_", None)
    if has_votes := len(duals) > 1:
        if fitted.break_ties:
            raise refusal(fitted, "breaks ties by more than its votes; fit it with break_ties=False")
        owners = np.repeat(np.arange(len(duals) + 1), fitted.n_support_)
        pairs = combinations(range(len(duals) + 1), 2)
        duals = np.array([duals[j - 1] * (owners == i) + duals[i] * (owners == j) for i, j in pairs])
    weights = duals @ vectors if power == 1 else np.array([(vectors.T * own) @ vectors for own in duals])
    weights.reshape(len(weights), -1)[:, 0] += fitted.intercept_
    return Decision(weights, classes, has_votes=has_votes)


def _ranked(scores: Array, classes: NDArray[Any], link: str | None = None) -> Decision:
    """What all scores share changes no answer, and would only widen their bound."""
    return Decision(scores[1:] - scores[:1] if len(scores) == 2 else scores - scores.mean(axis=0), classes, link)


def _nearest(centres: Array, scales: Array | float = 1.0, constants: Array | float = 0.0) -> Array:
    """Less each scaled squared distance, without the row's own square."""
    return np.column_stack([constants - np.sum(centres**2 * scales, axis=1), 2 * centres * scales])


def _clusters(fitted: Fitted, _: Array) -> Decision:
    return _ranked(_nearest(dense(fitted.cluster_centers_)), np.arange(len(fitted.cluster_centers_)))


def _centroids(fitted: Fitted, _: Array) -> Decision:
    if fitted.metric != "euclidean":
        raise refusal(fitted, f"has the metric {fitted.metric!r}; Scotopic takes 'euclidean'")
    centres, priors = dense(fitted.centroids_), getattr(fitted, "class_prior_", None)
    if priors is None or np.allclose(priors, 1 / len(priors)):
        return _ranked(_nearest(centres), fitted.classes_)
    deviations = np.where(fitted.within_class_std_dev_ == 0, 1, fitted.within_class_std_dev_)
    return _ranked(_nearest(centres, deviations**-2, 2 * np.log(priors)), fitted.classes_)


def _distance(centre: Array, precision: Array) -> Array:
    offset = np.c_[-centre, np.eye(len(centre))]
    return np.asarray(offset.T @ precision @ offset)


def _gaussians(fitted: Fitted, rows: Array, means: Array, priors: Array, shapes: list[tuple[Array, Array]]) -> Decision:
    """Each class has its axes, as columns, and its variances along them.

    A variance of almost nothing, as of a pixel that a class never uses, gives a weight beside which all others would
    round to zero. So variances get the highest floor that changes no probability, on the rows or between them.
    """
    others = np.random.default_rng(0).permutation(rows)
    probes = np.vstack([rows, (rows + others) / 2 * (rows % 1 != 0).any(axis=0) + rows * (rows % 1 == 0).all(axis=0)])
    spreads = [np.var(rows @ axes, axis=0) for axes, _ in shapes]
    constants = np.log(priors) - np.array([np.log(variances).sum() for _, variances in shapes]) / 2
    squares = [((probes - mean) @ axes) ** 2 for mean, (axes, _) in zip(means, shapes, strict=True)]

    def precisions(floor: float) -> list[Array]:
        least = [floor * np.where(own > 0, own, np.median(own[own > 0])) for own in spreads]
        return [1 / np.maximum(variances, own) for (_, variances), own in zip(shapes, least, strict=True)]

    def probabilities(floor: float) -> Array:
        scores = (
            constants - np.array([own @ weight for own, weight in zip(squares, precisions(floor), strict=True)]).T / 2
        )
        return np.asarray(np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)))

    exact, floors = probabilities(0), 10.0 ** -np.arange(3, 12)
    floor = next((own for own in floors if np.abs(probabilities(own) - exact).max() < 1e-3), 0.0)
    parts = zip(means, shapes, precisions(floor), strict=True)
    forms = np.array([-_distance(mean, (axes * weight) @ axes.T) / 2 for mean, (axes, _), weight in parts])
    forms[:, 0, 0] += constants
    return _ranked(forms, fitted.classes_, "softmax")


def _naive_bayes(fitted: Fitted, rows: Array) -> Decision:
    return _gaussians(
        fitted, rows, fitted.theta_, fitted.class_prior_, [(np.eye(len(own)), own) for own in fitted.var_]
    )


def _quadratic_discriminant(fitted: Fitted, rows: Array) -> Decision:
    return _gaussians(
        fitted, rows, fitted.means_, fitted.priors_, [*zip(fitted.rotations_, fitted.scalings_, strict=True)]
    )


def _mahalanobis(fitted: Fitted, _: Array) -> Decision:
    return Decision(_distance(fitted.location_, fitted.get_precision())[None])


def _envelope(fitted: Fitted, rows: Array) -> Decision:
    forms = -_mahalanobis(fitted, rows).weights
    forms[0, 0, 0] -= fitted.offset_
    return Decision(forms, _OUTLIER_OR_NOT)


_OUTLIER_OR_NOT = np.array([-1, 1])
_COVARIANCES = ["EmpiricalCovariance", "ShrunkCovariance", "LedoitWolf", "OAS", "MinCovDet", "GraphicalLasso"]
_ESTIMATORS: dict[str, Callable[[Fitted, Array], Decision]] = {
    **dict.fromkeys(["LinearSVC", "LinearSVR", "LinearDiscriminantAnalysis"], _linear),
    **dict.fromkeys(["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"], _kernel_machine),
    **dict.fromkeys(["KMeans", "MiniBatchKMeans"], _clusters),
    **dict.fromkeys([*_COVARIANCES, "GraphicalLassoCV"], _mahalanobis),
    "NearestCentroid": _centroids,
    "GaussianNB": _naive_bayes,
    "QuadraticDiscriminantAnalysis": _quadratic_discriminant,
    "EllipticEnvelope": _envelope,
}
