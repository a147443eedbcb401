"""The variances of two encrypted columns, and their correlation. The appliance sees neither column.

Run it after `pip install ./tools/python`.
"""

import numpy as np

import scotopic

ROWS, BOUND = 24, 250

# The key authority. A ciphertext holds both columns, one after the other, as z.
master = scotopic.MasterKey.generate(2 * ROWS, BOUND)
# For columns u and v, u @ centre @ v is ROWS**2 times their covariance.
centre = ROWS * np.eye(ROWS, dtype=int) - 1
blocks = [[[1, 0], [0, 0]], [[0, 0], [0, 1]], [[0, 1], [0, 0]]]
keys = [master.function_key(np.kron(block, centre)) for block in blocks]
public = master.public_key()

# The data owner, who needs only the public key. These people are made up.
random = np.random.default_rng(1)
height = random.normal(172, 9, ROWS).round()
weight = (0.9 * height - 82 + random.normal(0, 7, ROWS)).round()
ciphertext = public.encrypt(np.concatenate([height, weight]))

# The operator learns three numbers.
with scotopic.Appliance() as appliance:
    of_height, of_weight, covariance = appliance.decrypt(keys, ciphertext) / ROWS**2

print(f"{'':20}{'encrypted':>10}{'in the clear':>14}")
for name, found, expected in [
    ("variance of height", of_height, height.var()),
    ("variance of weight", of_weight, weight.var()),
    ("correlation", covariance / np.sqrt(of_height * of_weight), np.corrcoef(height, weight)[0, 1]),
]:
    print(f"{name:20}{found:10.4f}{expected:14.4f}")
