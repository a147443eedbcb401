"""scikit-learn is the independent implementation."""

import pickle
import signal
import subprocess
import sys
import threading
import time
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from estimators import DATA, cases, scaled
from sklearn import datasets, ensemble, linear_model, svm
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, QuantileTransformer, StandardScaler

import scotopic

ROOT = Path(__file__).parents[3]


def patients():
    """The diabetes data with a column of words, a category in numbers, and holes."""
    table, target = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    table["build"] = pd.cut(table.pop("bmi"), [0, 23, 27, 31, 99], labels=["slim", "fair", "heavy", "obese"]).astype(
        str
    )
    table.loc[::7, "bp"] = table.loc[::11, "build"] = np.nan
    return table, target


class Case(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))


class Clear(Case):
    def test_every_estimator_agrees_with_its_original_on_held_out_rows(self):
        for data in DATA:
            for name, estimator, train, test, targets in cases(data):
                with self.subTest(f"{name} on {data}"):
                    found = scotopic.Model.from_sklearn(estimator, train).predict(test)
                    if name == "mahalanobis":
                        self.assertGreater(r2_score(estimator.mahalanobis(test), found), 0.99)
                    elif data == "diabetes" and name not in ("k-means", "envelope"):
                        self.assertAlmostEqual(r2_score(targets, found), estimator.score(test, targets), delta=0.01)
                    else:
                        self.assertGreaterEqual(np.mean(found == estimator.predict(test)), 0.98)

    def test_scores_and_probabilities_have_the_originals_units(self):
        for data in ["breast_cancer", "wine"]:
            ((_, estimator, train, test, _),) = cases(data, chosen=["scaled logistic"])
            model = scotopic.Model.from_bytes(bytes(scotopic.Model.from_sklearn(estimator, train)))
            np.testing.assert_allclose(model.predict_proba(test), estimator.predict_proba(test), atol=0.01)
            np.testing.assert_allclose(model.decision_function(test), estimator.decision_function(test), atol=0.05)

    def test_a_pipeline_takes_words_holes_and_columns_in_any_order(self):
        table, target = patients()
        words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
        numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
        columns = make_column_transformer((words, ["build"]), (OneHotEncoder(), ["sex"]), remainder=numbers)
        pipeline = make_pipeline(columns, linear_model.Ridge()).fit(table[:300], target[:300])
        model, test = (
            scotopic.Model.from_sklearn(pipeline, table[:300]),
            table[300:].replace({"build": {"slim": "new"}}),
        )
        np.testing.assert_allclose(model.predict(test[test.columns[::-1]]), pipeline.predict(test), atol=0.5)
        self.assertRaisesRegex(ValueError, "sex", model.predict, test.assign(sex=3))

    def test_anything_else_is_refused_by_name(self):
        X, y = datasets.load_wine(return_X_y=True)
        for estimator, cause in [
            (ensemble.RandomForestClassifier(2), "RandomForestClassifier"),
            (svm.SVC(), "SVC has the kernel 'rbf'"),
            (linear_model.PoissonRegressor(), "PoissonRegressor"),
            (make_pipeline(QuantileTransformer(), linear_model.Ridge()), "QuantileTransformer"),
            (make_pipeline(PolynomialFeatures(3), linear_model.Ridge()), "degree 3"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex((TypeError, ValueError), cause):
                scotopic.Model.from_sklearn(estimator.fit(X, y), X)
        with self.assertRaisesRegex((TypeError, ValueError), "not been fitted"):
            scotopic.Model.from_sklearn(linear_model.Ridge(), X)

    def test_training_takes_words_and_holes(self):
        table, target = patients()
        regression = scotopic.Model.train(table[:300], target[:300], regression=True, categorical=["sex"])
        self.assertGreater(regression.evaluate(table[300:], target[300:]), 0.4)
        self.assertAlmostEqual(
            regression.evaluate(table[300:], target[300:]), r2_score(target[300:], regression.predict(table[300:]))
        )
        labels = np.where(target > 140, "high", "low")
        network = scotopic.Model.train(table[:300], labels[:300])
        self.assertGreater(np.mean(network.predict(table[300:]) == labels[300:]), 0.65)

    def test_ctrl_c_ends_training_at_once(self):
        X, y = datasets.load_digits(return_X_y=True)
        start, threads = time.monotonic(), threading.active_count()
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        self.assertRaises(KeyboardInterrupt, scotopic.Model.train, X, y, epochs=10_000, hidden=128)
        while threading.active_count() > threads:
            self.assertLess(time.monotonic() - start, 20)
            time.sleep(0.05)


class Encrypted(Case):
    @classmethod
    def setUpClass(cls):
        cls.appliance = cls.enterClassContext(scotopic.Appliance())

    def test_the_answers_are_exactly_those_in_the_clear(self):
        for data, name in [("wine", "svc, linear"), ("wine", "scaled qda"), ("diabetes", "polynomial ridge")]:
            ((_, estimator, train, test, _),) = cases(data, chosen=[name])
            model = scotopic.Model.from_sklearn(estimator, train)
            np.testing.assert_array_equal(
                model.predict(test[:3], on=self.appliance), model.predict(test[:3]), strict=True
            )
        self.assertEqual(self.appliance.sets(), [])

    def test_the_parts_work_apart_on_a_batch(self):
        table, labels = datasets.load_wine(return_X_y=True, as_frame=True)
        model = scotopic.Model.from_sklearn(scaled(linear_model.LogisticRegression()).fit(table, labels), table)
        (public, keys), rows = model.keygen(), table[::30]
        batch = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(public)).encrypt(rows)))
        self.assertRegex(repr(batch), "rows=6.*bls12-381")
        self.addCleanup(self.appliance.delete_set, "wine")
        self.appliance.put_set("wine", keys, reveal="scores")
        self.assertTrue(self.appliance.sets()[0]["constant_time"])
        np.testing.assert_array_equal(self.appliance.predict_proba("wine", batch, public), model.predict_proba(rows))
        self.assertRaisesRegex(ValueError, "another set-up", self.appliance.predict, "wine", batch, model.keygen()[0])
        self.appliance.put_set("wine", keys, reveal="label", quota=10)
        np.testing.assert_array_equal(self.appliance.predict("wine", batch, public), labels[::30])
        self.assertEqual(self.appliance.sets()[0]["spent"], 6)
        self.assertRaisesRegex(scotopic.ApplianceError, "quota", self.appliance.predict, "wine", batch, public)

    def test_votes_and_values_never_pass_for_a_label(self):
        for data, name in [("wine", "svc, linear"), ("diabetes", "ridge")]:
            ((_, estimator, train, _, _),) = cases(data, chosen=[name])
            keys = scotopic.Model.from_sklearn(estimator, train).keygen()[1]
            with self.assertRaisesRegex((ValueError, scotopic.ApplianceError), "scores"):
                self.appliance.put_set("s", keys, reveal="label", quota=1)


class Examples(unittest.TestCase):
    def run_code(self, code):
        return subprocess.check_output([sys.executable, "-c", code], text=True, stderr=subprocess.DEVNULL).splitlines()

    def example(self, name):
        return self.run_code((ROOT / "examples" / name).read_text())

    def test_the_readmes_five_lines(self):
        code = (ROOT / "README.md").read_text().split("```python\n")[1].split("```")[0]
        self.assertEqual(len(code.splitlines()), 5)
        self.assertEqual(self.run_code(code), [str(datasets.load_breast_cancer().target[17:22])])

    def test_the_manuals_code(self):
        blocks = (ROOT / "docs/scikit-learn.md").read_text().split("```python\n")[1:]
        code = "".join(block.split("```")[0] for block in blocks)
        self.assertEqual(
            self.run_code(code + "print(*labels, *apart, *pipeline.predict(X[::70]))")[-1], "0 1 2 " * 2 + "0 1 2"
        )

    def test_diagnosis(self):
        self.assertEqual(self.example("diagnosis.py")[-1], "20 of 20 are the pipeline's own answer")

    def test_anomalies(self):
        cultivars, found, expected = np.loadtxt(self.example("anomalies.py")[1:], unpack=True)
        np.testing.assert_allclose(found, expected, rtol=0.02)
        self.assertGreater(found[cultivars != 0].min(), 3 * found[cultivars == 0].max())

    def test_federated(self):
        *_, last, sizes = self.example("federated.py")
        self.assertGreater(float(last.split()[3].rstrip(",")), 0.85)
        self.assertLess(float(last.split()[-1]), 1e-12)
        self.assertIn("640 weights took 64 ciphertexts", sizes)
