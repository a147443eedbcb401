"""The choices in making a model's keys."""

import unittest

import numpy as np

import scotopic


class Keys(unittest.TestCase):
    def test_a_public_projection_is_small_and_safe_by_default(self):
        model, image = scotopic.Model.built_in("digits"), np.zeros((28, 28), dtype=np.uint8)
        image[4:24, 13:16] = 255
        public, keys = model.keygen(public_projection=True)
        ciphertext = scotopic.Encryptor.from_bytes(bytes(public)).encrypt(image)
        self.assertLess(len(bytes(ciphertext)), 24_000)
        with scotopic.Appliance(config="zcu102-384") as appliance:
            appliance.put_set("digits", keys, reveal="scores")
            (stored,) = appliance.sets()
            self.assertEqual((stored["curve"], stored["constant_time"]), ("bls12-381", True))
            self.assertEqual(appliance.scores("digits", ciphertext).tolist(), model.scores(image).tolist())
            self.assertEqual(appliance.classify("digits", ciphertext), 1)
