"""Prints a table of one logistic regression on encrypted rows of the breast-cancer data, here and with TenSEAL.

The argument is the `scotopic` command, whose rtl engine gives our server's time.
"""

import inspect
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tenseal
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

import scotopic

train, test, labels, truth = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
scaler = StandardScaler().fit(train)
train, test = scaler.transform(train), scaler.transform(test)
fitted = LogisticRegression().fit(train, labels)


def with_scotopic() -> NDArray[np.int64]:
    model = scotopic.Model.from_sklearn(fitted, train)
    return model.predict(test, on=scotopic.Appliance())


def with_tenseal() -> NDArray[np.bool_]:
    context = tenseal.context(tenseal.SCHEME_TYPE.CKKS, 8192, coeff_mod_bit_sizes=[60, 40, 40, 60])
    context.global_scale = 2**40
    context.generate_galois_keys()
    scores = [tenseal.ckks_vector(context, row).dot(fitted.coef_[0]) + fitted.intercept_ for row in test]
    return np.array([score.decrypt()[0] > 0 for score in scores])


def milliseconds(work: Callable[[], object]) -> float:
    """Of the processor, over all threads, for each row."""
    start = time.process_time()
    work()
    return 1e3 * (time.process_time() - start) / len(test)


def our_costs(command: str) -> list[str]:
    model, batches = scotopic.Model.from_sklearn(fitted, train), []
    public = model.keygen()[0]
    owner = milliseconds(lambda: batches.append(public.encrypt(test)))
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.json"))
        np.save(Path(folder, "row.npy"), test[:1])
        arguments = [command, "classify", "--model", "model.json", "row.npy", "--engine", "rtl", "--stats"]
        log = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=True).stderr
    server = json.loads(log.splitlines()[-1])["request_ms"]
    return [f"{len(bytes(batches[0][0])):,}", f"{owner:.1f}", f"{server:.2f}, simulated, with the network"]


def their_costs() -> list[str]:
    context = tenseal.context(tenseal.SCHEME_TYPE.CKKS, 8192, coeff_mod_bit_sizes=[60, 40, 40, 60], n_threads=1)
    context.global_scale = 2**40
    context.generate_galois_keys()
    rows, replies = [], []

    def serve(row: bytes) -> bytes:
        return (tenseal.ckks_vector_from(context, row).dot(fitted.coef_[0]) + fitted.intercept_).serialize()

    owner = milliseconds(lambda: rows.extend(tenseal.ckks_vector(context, row).serialize() for row in test))
    server = milliseconds(lambda: replies.extend(map(serve, rows)))
    owner += milliseconds(lambda: [tenseal.ckks_vector_from(context, reply).decrypt() for reply in replies])
    return [f"{len(rows[0]):,}, and {len(replies[0]):,} back", f"{owner:.1f}", f"{server:.1f}, measured, without it"]


def column(job: Callable[[], NDArray[np.generic]], costs: list[str]) -> list[str]:
    found, lines = job(), len(inspect.getsourcelines(job)[0]) - 1
    return [str(lines), *costs, f"{np.mean(found == truth):.1%}", f"{np.mean(found == fitted.predict(test)):.1%}"]


if __name__ == "__main__":
    names = ["Lines of code", "Bytes a row", "The data owner, ms a row", "The server, ms a row", "Accuracy"]
    columns = column(with_scotopic, our_costs(sys.argv[1])), column(with_tenseal, their_costs())
    print(f"| {len(test)} held-out rows | Scotopic | TenSEAL {tenseal.__version__} |\n|---|--:|--:|")
    for row in zip([*names, "The same class as scikit-learn"], *columns, strict=True):
        print(f"| {' | '.join(row)} |")
