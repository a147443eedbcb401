"""Federated averaging: three sites train one digit reader, and nobody sees any one site's update.

The data is Alpaydin and Kaynak's handwritten digits, as scikit-learn ships it.
Run it after `pip install ./tools/python scikit-learn`.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits

import scotopic
from scotopic import paillier

Array = NDArray[np.float64]
SITES, ROUNDS = 3, 4

pixels, labels = load_digits(return_X_y=True)
features, targets, test = pixels / 16, np.eye(10)[labels], slice(1500, None)


def update(weights: Array, site: int) -> Array:
    """Some steps of softmax regression on one site's rows."""
    rows, own = slice(site, test.start, SITES), weights.copy()
    for _ in range(30):
        odds = np.exp(features[rows] @ own)
        own -= 2 * features[rows].T @ (odds / odds.sum(axis=1, keepdims=True) - targets[rows]) / len(odds)
    return np.asarray(own - weights)


# The sites share the private key. The aggregator has neither it nor anything but ciphertexts.
private, weights = paillier.PrivateKey.generate(), np.zeros((64, 10))
with scotopic.Appliance() as aggregator:
    for number in range(1, ROUNDS + 1):
        updates = [update(weights, site) for site in range(SITES)]
        first, *others = [private.public_key().encrypt(own, bound=16, pack=True) for own in updates]
        total = sum(others, first.on(aggregator))
        mean = private.decrypt(total) / SITES
        weights = weights + mean
        accuracy = np.mean((features[test] @ weights).argmax(axis=1) == labels[test])
        error = np.abs(mean - np.mean(updates, axis=0)).max()
        print(f"round {number}: accuracy {accuracy:.3f}, distance from the plain mean {error:.0e}")
print(f"each update of {weights.size} weights took {len(first.ciphertexts())} ciphertexts")
