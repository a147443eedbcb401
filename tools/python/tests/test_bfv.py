import pickle
import unittest

import numpy as np

import scotopic
from scotopic import bfv


class Expressions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.appliance = cls.enterClassContext(scotopic.Appliance(config="zcu102"))
        cls.keys = bfv.Keys.generate(4096, result_bound=1 << 20)

    def encrypt(self, values):
        return pickle.loads(pickle.dumps(self.keys.public)).encrypt(values, bound=9, show_length=True)

    def test_an_expression_agrees_with_numpy(self):
        x, y, w = np.random.default_rng(1).integers(-9, 10, (3, 20))
        operands = {"x": self.encrypt(x), "y": self.encrypt(y), "w": w}
        result = bfv.evaluate("x * y - w * x + w", operands, self.keys.evaluation, on=self.appliance)
        np.testing.assert_array_equal(
            self.keys.secret.decrypt(pickle.loads(pickle.dumps(result)))[:20], x * y - w * x + w
        )

    def test_a_stored_matrix_serves_any_vector(self):
        matrix = np.random.default_rng(2).integers(-9, 10, (3, 5))
        self.appliance.put_key("layer", bfv.Circuit.compile("m @ x", {"m": matrix}, self.keys.evaluation, length=5))
        result = bfv.run("layer", {"x": self.encrypt([1, -2, 3, 0, 9])}, on=self.appliance)
        np.testing.assert_array_equal(self.keys.secret.decrypt(result)[:3], matrix @ [1, -2, 3, 0, 9])

    def test_mistakes_are_named(self):
        x = {"x": self.encrypt([1, 2])}
        for expression, error, cause in [
            ("x * 1000 * 1000", OverflowError, "wrap|large"),
            ("x * x", ValueError, "relinearisation"),
            ("x +", ValueError, "expression"),
            ("x + y", ValueError, "y"),
        ]:
            with self.subTest(expression), self.assertRaisesRegex(error, cause):
                bfv.evaluate(expression, x, on=self.appliance)
        self.assertRaises(ValueError, self.appliance.put_key, "secret", self.keys.secret)
