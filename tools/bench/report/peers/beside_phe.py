"""Prints a table of the host's Paillier operations beside python-paillier's with gmpy2, for one key and one array."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import phe

from scotopic import paillier

T = TypeVar("T")
VALUES = np.random.default_rng(1).normal(size=1000)


def timed(work: Callable[[], T], runs: int = 1) -> tuple[T, float]:
    """The result, and the milliseconds of the fastest run."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(1e3 * (time.perf_counter() - start))
    return result, min(times)


def ours(p: int, q: int) -> list[float]:
    private = paillier.PrivateKey.from_factors(p, q)
    (array, encrypting), other = timed(lambda: private.public_key().encrypt(VALUES)), slice(None, None, -1)
    reverse = array[other]
    total, adding = timed(lambda: array + reverse, 20)
    values, decrypting = timed(lambda: private.decrypt(total), 3)
    assert np.array_equal(values, VALUES + VALUES[other])
    return [encrypting, adding, decrypting]


def theirs(private: phe.PaillierPrivateKey) -> list[float]:
    """With one exponent for all, as in our arrays, so that no sum has to align two."""
    array, encrypting = timed(lambda: [private.public_key.encrypt(float(v), precision=16.0**-32) for v in VALUES])
    total, adding = timed(lambda: [a + b for a, b in zip(array, reversed(array), strict=True)], 20)
    values, decrypting = timed(lambda: [private.decrypt(own) for own in total], 3)
    assert np.array_equal(values, VALUES + VALUES[::-1])
    return [encrypting, adding, decrypting]


def main() -> None:
    assert phe.util.HAVE_GMP
    private, cores = phe.generate_paillier_keypair(n_length=2048)[1], os.sched_getaffinity(0)

    def in_child() -> list[float]:
        """A process sizes its pool of threads once."""
        output = subprocess.check_output([sys.executable, __file__], input=f"{private.p} {private.q}", text=True)
        return [float(word) for word in output.split()]

    on_all = in_child()
    os.sched_setaffinity(0, {min(cores)})
    print(f"| 1,000 values, ms | python-paillier | Ours on one core | On {len(cores)} |\n|---|--:|--:|--:|")
    for name, *times in zip(["Encryption", "Addition", "Decryption"], theirs(private), in_child(), on_all, strict=True):
        print(f"| {name} | " + " | ".join(f"{own:,.{int(own < 100)}f}" for own in times) + " |")


if __name__ == "__main__":
    if sys.argv[1:] == ["--compare"]:
        main()
    else:
        print(*ours(*map(int, input().split())))
