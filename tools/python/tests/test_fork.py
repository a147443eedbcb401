"""What a forked child does must not depend on the threads, connections or random numbers of its parent."""

import math
import multiprocessing
import os
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import scotopic
from scotopic import distances, mife, paillier

SAMPLES = Path(__file__).parents[2] / "cli/tests/samples/v1"


def in_child(work):
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=lambda: writer.send(work()))
    child.start()
    try:
        assert reader.poll(60), "the child hangs, or has failed"
        return reader.recv()
    finally:
        child.kill()
        child.join()


class Fork(unittest.TestCase):
    def setUp(self):
        self.enterContext(mock.patch.dict(os.environ, XDG_STATE_HOME=self.enterContext(tempfile.TemporaryDirectory())))
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def test_children_share_no_prime(self):
        def modulus():
            return paillier.PrivateKey.generate(1024).public_key().n

        moduli = [modulus(), in_child(modulus), in_child(modulus), modulus()]
        self.assertEqual(math.lcm(*moduli), math.prod(moduli))

    def test_every_random_call_works_in_a_child_and_gives_other_bytes(self):
        master, private = scotopic.MasterKey.generate(3, 9), paillier.PrivateKey.generate(1024)
        public, model = master.public_key(), scotopic.Model.load(SAMPLES / "model.json")
        authority = mife.MasterKey.generate(users=1, length=2, bound=9, weight_bound=9, bits=1024)
        for name, call in {
            "set-up": lambda: scotopic.MasterKey.generate(3, 9).public_key(),
            "projected": lambda: public.encrypt([1, 2, 3]).project([[1, 1, 1]]),
            "model": lambda: model.keygen()[0].encrypt([8, 9, 8]),
            "paillier": lambda: private.public_key().encrypt([1, 2]),
            "database": lambda: distances.Database.build([[1, 2]]),
            "mife": lambda: mife.encrypt(authority.user_key(0), [1, 2]),
        }.items():
            with self.subTest(name):
                self.assertEqual(len({bytes(made) for made in [call(), in_child(call), in_child(call), call()]}), 4)

    def test_a_child_can_use_its_parents_appliance_and_cannot_stop_it(self):
        master = scotopic.MasterKey.generate(2, 9)
        key, ciphertext = master.function_key([1, 1]), master.public_key().encrypt([3, 4])
        with scotopic.Appliance() as appliance:

            def decrypt():
                return appliance.decrypt(key, ciphertext).tolist()

            results = [decrypt(), in_child(lambda: (decrypt(), appliance.close())[0]), decrypt()]
        self.assertEqual(results, [[25]] * 3)
