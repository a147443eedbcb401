import os
import pickle
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import phe

import scotopic
from scotopic import distances, mife, modular, paillier

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "tools/cli/tests/samples/v1/paillier"


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.appliance = cls.enterClassContext(scotopic.Appliance(config="zcu102"))
        cls.private = paillier.PrivateKey.load(SAMPLES / "private.json")
        cls.public = cls.private.public_key()

    def setUp(self):
        self.enterContext(mock.patch.dict(os.environ, XDG_STATE_HOME=self.enterContext(tempfile.TemporaryDirectory())))
        self.enterContext(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "N has 1024 bits")

    def encrypt(self, values, **options):
        return self.public.encrypt(values, **options).on(self.appliance, deterministic=True)


class Arrays(Case):
    def test_operators_agree_with_numpy(self):
        x, w = np.array([[1, -2, 3], [40, 0, -100]], dtype=np.int8), np.array([[0.5, 1], [-2, 0], [3, 0.25]])
        encrypted = self.encrypt(x)
        for number, formula in enumerate([
            lambda x: x + x[0],
            lambda x: x[:, :1] - x,
            lambda x: w.T - x / 4,
            lambda x: -x * w[:, 0] - np.uint8(200),
            lambda x: x[0, 0] * w,
            lambda x: x @ w,
            lambda x: w @ x,
            lambda x: w[0] @ x,
            lambda x: w.T @ x[1],
            lambda x: x.sum(),
            lambda x: x.reshape(3, 2).sum(axis=0),
        ]):  # fmt: skip
            with self.subTest(number):
                expected = formula(x.astype(np.int64))
                np.testing.assert_array_equal(self.private.decrypt(formula(encrypted)), expected, strict=True)

    def test_numpys_integers_do_not_wrap(self):
        x = self.encrypt(np.array([2**64 - 1, 1], dtype=np.uint64))
        found = (x * np.int64(-(2**63)) - np.array([0, -128], dtype=np.int8)).decrypt(self.private)
        self.assertEqual(found.tolist(), [(2**64 - 1) * -(2**63), 128 - 2**63])
        self.assertEqual(self.private.decrypt(self.encrypt([2**60 + 1, 0.5]) - [2**60, 0]).tolist(), [1, 0.5])
        self.assertEqual(self.private.decrypt(self.encrypt(np.float32(0.1))), float(np.float32(0.1)))

    def test_repeated_products_are_refused_before_they_wrap(self):
        x, expected, steps = self.encrypt(1.5), 1.5, 0
        with self.assertRaisesRegex(OverflowError, "could need"):
            while True:
                x, expected, steps = x * 0.9, expected * 0.9, steps + 1
        self.assertGreater(steps, 10)
        self.assertLess(x.spare_bits, 56)
        self.assertAlmostEqual(self.private.decrypt(x), expected, places=14)

    def test_mistakes_are_named(self):
        x = self.encrypt([1, 2])
        for mistake, error, cause in [
            (lambda: self.encrypt([1, np.nan]), ValueError, "not a finite number"),
            (lambda: self.encrypt(["1"]), TypeError, "not str"),
            (lambda: self.encrypt([1j]), TypeError, "not complex"),
            (lambda: self.encrypt(np.ma.array([1, 2], mask=[0, 1])), ValueError, "masked"),
            (lambda: self.encrypt([]), ValueError, "the number of values is 0"),
            (lambda: self.encrypt(self.public.n), OverflowError, "could need"),
            (lambda: x * x, TypeError, "two ciphertexts"),
            (lambda: x + np.ones(3), ValueError, "broadcast"),
            (lambda: self.public.adopt(x.ciphertexts()), TypeError, "exponent"),
            (lambda: self.encrypt([1, 2], pack=True) * [3, 4], ValueError, "packed"),
            (lambda: x.decrypt("absent"), scotopic.ApplianceError, "no stored key"),
            (lambda: modular.power(2, 3, 10, on=self.appliance), ValueError, "even"),
        ]:
            with self.subTest(cause):
                self.assertRaisesRegex(error, cause, mistake)
        self.assertWarnsRegex(UserWarning, "1024 bits", paillier.PrivateKey.generate, 1024)

    def test_files_and_stored_keys_are_the_commands(self):
        self.appliance.put_key("stored", self.private)
        array = pickle.loads(pickle.dumps(paillier.EncryptedArray.load(SAMPLES / "matrix.array"))).on(self.appliance)
        self.assertEqual(bytes(array), (SAMPLES / "matrix.array").read_bytes())
        fresh = array.rerandomise()
        self.assertFalse(np.any(fresh.ciphertexts() == array.ciphertexts()))
        self.assertEqual(fresh.decrypt("stored").tolist(), [[1, -2], [30, 400]])

    def test_the_host_computes_what_the_appliance_does(self):
        x, w = self.encrypt([[1.5, -2], [30, 4]]), np.array([[2, -0.25], [0, 7]])
        on_host, on_appliance = ((own + own - 3) * w[0] @ w for own in (x.on(None, deterministic=True), x))
        self.assertEqual(bytes(on_host), bytes(on_appliance))

    def test_a_result_is_rerandomised_once_by_every_way_out(self):
        x = self.public.encrypt([1, 2])
        bare = set((x.on(None, deterministic=True) * 3).ciphertexts())
        with tempfile.TemporaryDirectory() as folder:
            for name, leave in {
                "integers": lambda own: own,
                "bytes": lambda own: paillier.EncryptedArray.from_bytes(bytes(own)),
                "pickle": lambda own: pickle.loads(pickle.dumps(own)),
                "file": lambda own: own.save(f"{folder}/a", overwrite=True) or own.load(f"{folder}/a"),
                "part": lambda own: own[:1].reshape(1, 1).on(None, deterministic=True),
            }.items():
                with self.subTest(name):
                    self.assertFalse(bare & set(leave(x * 3).ciphertexts().flat))
        result = x * 3
        self.assertEqual(bytes(result), bytes(result))

    def test_a_request_to_another_process_is_a_way_out(self):
        with tempfile.NamedTemporaryFile("w") as ca:
            print(self.appliance.certificates, file=ca, flush=True)
            client = scotopic.Client(self.appliance.url, ca=ca.name, token=self.appliance.token)
        x = self.public.encrypt([1, 2])
        bare, result = x.on(None, deterministic=True) * 3, x * 3
        sent = result.on(client, deterministic=True) * 1
        self.assertEqual(self.private.decrypt(sent).tolist(), [3, 6])
        self.assertFalse(set(sent.ciphertexts()) & set(bare.ciphertexts()))

    def test_packed_updates_sum_in_a_tenth_of_the_ciphertexts(self):
        updates = np.random.default_rng(1).normal(size=(3, 5, 7))
        public = (private := paillier.PrivateKey.generate()).public_key()
        first, *others = (public.encrypt(own, pack=True) for own in updates)
        total = pickle.loads(pickle.dumps(sum(others, first.on(self.appliance)) * -2 + 1))
        self.assertEqual((len(total.ciphertexts()), total.shape), (4, (5, 7)))
        np.testing.assert_allclose(private.decrypt(total), 1 - 2 * updates.sum(axis=0), atol=1e-15)
        self.assertRaises(OverflowError, lambda: total * 2**110)

    def test_adopted_numbers_keep_their_own_exponents(self):
        numbers = [phe.PaillierPublicKey(self.public.n).encrypt(value) for value in (3, -0.125, 1e-9)]
        self.assertEqual(self.private.decrypt(self.public.adopt(numbers)).tolist(), [3, -0.125, 1e-9])
        self.assertRaisesRegex(ValueError, "exponent", self.public.adopt, numbers, 0)

    def test_modular_operands_broadcast(self):
        modulus, a, b = 2**521 - 1, [[3**300], [7]], [0, 2**64, 5]
        for ours, theirs in [(modular.power, pow), (modular.multiply, lambda a, b, modulus: a * b % modulus)]:
            expected = [[theirs(x, y, modulus) for y in b] for (x,) in a]
            self.assertEqual(ours(a, b, modulus, on=self.appliance).tolist(), expected)


class OtherSchemes(Case):
    def test_distances_agree_with_numpy(self):
        rows, query = np.array([[0.1, 2], [-3, 4.5], [0, 0]], dtype=np.float32), [1, 1]
        database, options = (
            distances.Database.build(rows, recipients=[self.public]),
            {"on": self.appliance, "key": self.private},
        )
        self.appliance.put_key("points", database)
        self.assertEqual(distances.squared("points", query, **options).tolist(), [1.81, 28.25, 2])
        self.assertEqual(database.unmask(distances.masked(database, query, **options)).tolist(), [1.81, 28.25, 2])
        self.assertEqual(distances.nearest(database, query, 2, **options)[0].tolist(), [0, 2])

    def test_an_inner_product_needs_every_user(self):
        master, x = mife.MasterKey.load(SAMPLES / "master.key"), np.array([[100, -100], [7, 0]])
        weights = np.array([[10, -10], [-3, 1]])
        self.appliance.put_key("user", master.user_key(0))
        parts = [mife.encrypt("user", x[0], on=self.appliance), mife.encrypt(master.user_key(1), x[1])]
        key = master.function_key(weights)
        self.assertEqual(mife.decrypt(key, parts, on=self.appliance), (x * weights).sum())
        with self.assertRaises(scotopic.ApplianceError) as raised:
            mife.decrypt(key, parts[1:], on=self.appliance)
        self.assertEqual(raised.exception.code, "missing_user")

    def test_a_user_encrypts_once_in_a_round(self):
        master = mife.MasterKey.load(SAMPLES / "../../v2/mife/master.key")
        self.appliance.put_key("second", master.user_key(1))
        keys, parts = [master.user_key(0), "second"], {}
        for number, x in [(9, [[1, 2], [3, 4]]), (0, [[5, 6], [7, 8]]), (9, [[1, 2], [3, 4]])]:
            first = mife.encrypt(keys[0], x[0], round=number)
            parts[number] = [first, mife.encrypt(keys[1], x[1], round=number, on=self.appliance)]
            key = master.function_key([[1, 1], [1, 1]], round=number)
            self.assertEqual(mife.decrypt(key, parts[number], on=self.appliance), np.sum(x))
        with self.assertRaisesRegex(ValueError, "other values for round 0"):
            mife.encrypt(master.user_key(0), [5, 7])
        with self.assertRaisesRegex(scotopic.ApplianceError, "other values for round 0"):
            mife.encrypt("second", [5, 7], on=self.appliance)
        with self.assertRaisesRegex(scotopic.ApplianceError, "is of round 0"):
            mife.decrypt(key, [parts[9][0], parts[0][1]], on=self.appliance)
        with self.assertRaisesRegex(ValueError, "the round must be"):
            mife.encrypt(keys[0], [0, 0], round=-1)


class Secrets(Case):
    def test_a_private_key_goes_only_where_it_is_sent(self):
        certificates = Path(self.enterContext(tempfile.TemporaryDirectory())) / "ca.pem"
        certificates.write_text(self.appliance.certificates)
        stranger = scotopic.Client(self.appliance.url, ca=certificates)
        x = self.public.encrypt([1, 2]).on(stranger)
        self.assertEqual(x.decrypt(self.private).tolist(), [1, 2])
        self.assertRaisesRegex(scotopic.ApplianceError, "token", x.decrypt, self.private, on=stranger)


class PythonPaillier(Case):
    """Against the real package."""

    def test_numbers_cross_in_both_directions(self):
        public, private = phe.generate_paillier_keypair(n_length=1024)
        ours = paillier.PrivateKey.from_factors(private.p, private.q)
        for value in [0, -7, 3**200, 0.1, -2.5e-20, 1e100]:
            theirs = public.encrypt(value)
            adopted = ours.public_key().adopt(theirs.ciphertext(), theirs.exponent).on(self.appliance)
            self.assertEqual(adopted.decrypt(ours), value)
            for made, expected in [(adopted * -4, value * -4), (ours.public_key().encrypt(value), value)]:
                back = phe.EncryptedNumber(public, made.ciphertexts(), made.exponent)
                self.assertEqual(private.decrypt(back), expected)

    def test_files_cross_between_the_two_commands(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())

        def run(*program):
            def call(arguments):
                command = [*program, *arguments.split()]
                return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()

            return call

        theirs, ours = run(sys.executable, "-m", "phe.command_line"), run(ROOT / "target/release/scotopic", "paillier")
        theirs("genpkey --keysize 1024 theirs")
        theirs("extract theirs theirs.public")
        ours("keygen --bits 1024 --private-key ours --public-key ours.public")
        for key in ["theirs", "ours"]:
            theirs(f"encrypt --output a {key}.public -- -451.5")
            ours(f"encrypt --public-key {key}.public 0.1 -o b --force")
            ours(f"encrypt --public-key {key}.public 12 -o c --force")
            ours(f"multiply a -3 --public-key {key}.public -o d --force")
            theirs(f"addenc --output e {key}.public b c")
            ours("add e d -o f --force")
            for file, expected in zip("abcdef", ["-451.5", "0.1", "12", "1354.5", "12.1", "1366.6"], strict=True):
                self.assertEqual([theirs(f"decrypt {key} {file}"), ours(f"decrypt --key {key} {file}")], [expected] * 2)
