"""DataFrames and Series are matched by their names, and NumPy's functions take encrypted arrays."""

import unittest
from pathlib import Path

import numpy as np
import pandas as pd

import scotopic
from scotopic import distances, paillier

SAMPLES = Path(__file__).parents[2] / "cli/tests/samples/v1"


class Names(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.appliance = cls.enterClassContext(scotopic.Appliance())
        cls.private = paillier.PrivateKey.generate()
        cls.frame = pd.DataFrame({"age": [30, 40], "income": [1000, 2000]})
        cls.weights = pd.Series({"income": 1, "age": 10})

    def encrypt(self, values):
        return self.private.public_key().encrypt(values).on(self.appliance, deterministic=True)

    def test_operators_agree_with_pandas(self):
        frame, weights, x = self.frame, self.weights, self.encrypt(self.frame)
        for name, operation in {
            "@": lambda x: x @ weights,
            "Series * x": lambda x: weights * x,
            "Series - x": lambda x: weights - x,
            "x - Series": lambda x: x - weights,
            "x / Series": lambda x: x / (weights * 0 + [2, 4]),
            "DataFrame + x": lambda x: frame[["income", "age"]] + x,
            "sums": lambda x: x.sum(axis=0) @ weights,
            "means": lambda x: np.mean(x, axis=0) * weights,
            "matrix": lambda x: x @ pd.DataFrame({"b": weights, "a": -weights}) @ pd.Series({"a": 1, "b": 3}),
        }.items():
            expected = operation(frame)
            if isinstance(expected, pd.DataFrame) or "age" in getattr(expected, "index", ()):
                expected = expected[["age", "income"]]
            np.testing.assert_array_equal(self.private.decrypt(operation(x)), expected, name)
        self.assertRaisesRegex(ValueError, 'no column "income"', lambda: x @ pd.Series({"age": 1, "mass": 2}))

    def test_numpys_functions_give_one_encrypted_array(self):
        plain = np.array([[1, 2], [30, 40]])
        for operation in [np.sum, np.mean, np.transpose, lambda x: np.sum(x, 1), lambda x: np.dot([2, -1], x)]:
            np.testing.assert_array_equal(self.private.decrypt(operation(self.encrypt(plain))), operation(plain))
        self.assertRaises(TypeError, np.max, self.encrypt(plain))
        self.assertEqual(self.private.decrypt(pd.Series([2, -1]) @ self.encrypt([5, 7])), 3)
        self.assertRaisesRegex(TypeError, "lose its names", lambda: self.weights @ self.encrypt(self.frame)[0])

    def test_a_file_has_the_columns_names_and_not_the_rows(self):
        self.assertEqual(paillier.EncryptedArray.from_bytes(bytes(self.encrypt(self.frame))).names, ["age", "income"])
        self.assertNotIn(b"income", bytes(self.encrypt(self.weights) * 2))

    def test_a_query_is_matched_with_its_database(self):
        database, query = distances.Database.build(self.frame), pd.Series({"income": 1000, "age": 31})
        self.appliance.put_key("people", database)
        for source, row in [(database, query), ("people", query.to_frame().T)]:
            self.assertEqual(distances.squared(source, row, on=self.appliance, key=self.private).tolist(), [1, 1000081])

    def test_a_sample_is_matched_with_its_model(self):
        model = scotopic.Model.load(SAMPLES / "model.json")
        (public, keys), expected = model.keygen(), model.scores([24, 2.5, 1.8]).tolist()
        self.appliance.put_set("crockery", keys, reveal="scores")
        row = pd.Series({"depth": 1.8, "width": 24, "height": 2.5})
        self.assertEqual(self.appliance.scores("crockery", public.encrypt(row.to_frame().T)).tolist(), expected)
        with self.assertWarnsRegex(UserWarning, "left out: 'kind'"):
            self.assertEqual(model.scores(pd.Series({"kind": "plate", **row})).tolist(), expected)
        self.assertRaisesRegex(ValueError, 'no column "depth"', model.scores, row.rename({"depth": "mass"}))

    def test_a_picture_may_be_boolean_or_dark_on_light(self):
        model, one = scotopic.Model.built_in("mnist"), np.zeros((28, 28), dtype=bool)
        one[4:24, 13:16] = True
        expected = model.scores(one * 255).tolist()
        self.assertEqual(model.scores(one).tolist(), expected)
        with self.assertWarnsRegex(UserWarning, "swapped black and white"):
            self.assertEqual(model.scores(~one * 255).tolist(), expected)
