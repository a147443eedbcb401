import os
import pickle
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

import scotopic

ROOT = Path(__file__).parents[3]


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.appliance = cls.enterClassContext(scotopic.Appliance(config="kv260"))
        cls.master = scotopic.MasterKey.generate(3, 100, curve="bn254-beuchat")
        cls.public = cls.master.public_key()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_results_equal_numpys_for_any_numeric_type(self):
        x, y, matrix = np.array([3, -100, 7]), np.array([2, 0, -9]), np.arange(9).reshape(3, 3) - 4
        keys = [self.master.function_key(f, constant_time=False) for f in (matrix.T, [1.0, 2.0, 3.0])]
        self.appliance.put_key("stored", keys[0])
        for kind, constant_time in [(np.int8, False), (np.float32, True)]:
            ciphertext = self.public.encrypt(x.astype(kind), list(y))
            found = self.appliance.decrypt([*keys, "stored"], ciphertext, constant_time=constant_time)
            self.assertEqual(found.dtype, np.int64)
            self.assertEqual(found.tolist(), [x @ matrix.T @ y, x @ ([1, 2, 3] * y), x @ matrix.T @ y])
        listed = self.appliance.keys()
        self.assertEqual([key["name"] for key in listed], ["stored"])
        self.appliance.delete_key("stored")

    def test_the_defaults_are_the_safe_ones(self):
        master, matrix = scotopic.MasterKey.generate(2, 9), [[1, -3]]
        with scotopic.Appliance() as appliance:
            appliance.put_key("k", master.function_key([5, -1]))
            self.assertEqual(appliance.decrypt("k", master.public_key().encrypt([3, 4])).tolist(), [29])
            (key,) = appliance.keys()
            policy = [key[name] for name in ("curve", "constant_time", "weight_bound", "result_bound")]
            self.assertEqual(policy, ["bls12-381", True, 8, str(2 * 8 * 9 * 9)])
            variable = master.project(matrix).function_key([1], constant_time=False)
            appliance.put_set("s", master.projected_set(matrix, [variable]), reveal="scores")
            self.assertTrue(appliance.sets()[0]["constant_time"])

    def test_nothing_is_rounded_or_wrapped(self):
        for x, error, cause in [
            ([1, 2.5, 3], ValueError, "whole numbers"),
            ([1, np.nan, 3], ValueError, "whole numbers"),
            (np.array([1, 2**64 - 1, 3], dtype=np.uint64), ValueError, "64 bits"),
            ([1, 2**70, 3], TypeError, "64 bits"),
            (["1", "2", "3"], TypeError, "must hold numbers"),
            (np.ma.array([1, 2, 3], mask=[0, 1, 0]), ValueError, "masked"),
            ([[1, 2, 3]], ValueError, "dimensions"),
            ([1, 2], ValueError, "wrong dimension"),
            ([1, 101, 3], ValueError, "out of bounds"),
        ]:
            with self.subTest(x), self.assertRaisesRegex(error, cause):
                self.public.encrypt(x)

    def test_a_master_key_is_never_sent(self):
        with self.assertRaisesRegex(ValueError, "master key file, so it was not sent"):
            self.appliance.put_key("master", self.master)

    def test_a_refusal_has_its_code(self):
        key = self.master.function_key([1, 1, 1], result_bound=13, constant_time=False)
        for keys, constant_time, code in [
            (key, False, "no_result"),
            (key, True, "no_result"),
            ("k", False, "unknown_key"),
        ]:
            with self.assertRaises(scotopic.ApplianceError) as caught:
                self.appliance.decrypt(keys, self.public.encrypt([1, 2, 3]), constant_time=constant_time)
            self.assertEqual(caught.exception.code, code)

    def test_the_appliance_projects_for_a_client_that_has_its_address(self):
        matrix, x = np.array([[1, 1, 0], [0, -2, 5]]), np.array([4, 9, -1])
        keys = [self.master.project(matrix).function_key(row, constant_time=False) for row in np.eye(2)]
        keys_set, ciphertext = self.master.projected_set(matrix, keys), self.public.encrypt(x)
        self.assertIn("2 independent equations", keys_set.exposure)
        (self.folder / "ca.pem").write_text(self.appliance.certificates)
        client = scotopic.Client(self.appliance.url, ca=self.folder / "ca.pem", token=self.appliance.token)
        client.put_set("s", keys_set, reveal="scores")
        expected = ((matrix @ x) ** 2).tolist()
        self.assertEqual(client.scores("s", ciphertext).tolist(), expected)
        self.assertEqual(client.decrypt(keys, ciphertext.project(matrix)).tolist(), expected)
        self.assertRaisesRegex(ValueError, "result.bound", client.put_set, "s", keys_set, reveal="label", quota=5)
        client.put_set("s", keys_set, reveal="label", quota=5, result_bound=1 << 20)
        self.assertEqual((client.classify("s", ciphertext), client.sets()[0]["spent"]), (1, 1))
        self.assertRaisesRegex(ValueError, "only a label", client.scores, "s", ciphertext)
        client.delete_set("s")

    def test_files_are_the_commands_and_secrets_stay_private(self):
        samples, path = ROOT / "tools/cli/tests/samples/v1", self.folder / "key"
        key, ciphertext = (
            scotopic.FunctionKey.load(samples / "general.json"),
            scotopic.Ciphertext.load(samples / "data.ct"),
        )
        self.assertEqual(self.appliance.decrypt(key, pickle.loads(pickle.dumps(ciphertext))).tolist(), [-56])
        key.save(path)
        self.assertRaisesRegex(FileExistsError, "overwrite", self.master.save, path)
        self.assertEqual(path.read_bytes(), (samples / "general.key").read_bytes())
        self.master.save(path, overwrite=True)
        self.assertEqual(bytes(scotopic.MasterKey.load(path)), bytes(self.master))
        self.assertEqual((os.listdir(self.folder), path.stat().st_mode & 0o777), (["key"], 0o600))

    def test_the_manuals_code_gives_what_it_says(self):
        page, names = (ROOT / "docs/python.md").read_text(), {}
        for block in page.split("```python\n")[1:]:
            exec(block.split("```")[0], names)
        self.assertEqual(names["results"].tolist(), [169, -300])
        self.assertEqual(names["scores"].tolist(), names["model"].scores(names["image"]).tolist())
        self.assertEqual(names["scores"].argmax(), 1)
        found = [names[name].tolist() for name in ("weighted", "rows", "squares")]
        self.assertEqual([*found, names["total"], names["one"]], [[-149.5, -2499.5], [0, 2], [0.25, 2.0], 29, 1])
        self.assertEqual(names["layer"].tolist(), [67, 187])

    def test_the_example_agrees_with_the_plaintext(self):
        lines = subprocess.check_output([sys.executable, ROOT / "examples/correlation.py"], text=True).splitlines()[1:]
        self.assertEqual([line.split()[-2] for line in lines], [line.split()[-1] for line in lines])
        self.assertEqual(len(lines), 3)
