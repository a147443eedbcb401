"""Prints the milliseconds of SEAL's fastest run of a BFV workload.

The arguments are the workload's route, the number of runs, the degree, the plaintext modulus and the factors of q.
"""

import random
import sys
import time
from collections.abc import Callable

from tenseal import sealapi as seal

SIDE, BABY_STEPS = 64, 8
Work = tuple[Callable[[], seal.Ciphertext], list[int]]


class Bfv:
    def __init__(self, degree: int, plaintext_modulus: int, *factors: int) -> None:
        parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
        parameters.set_poly_modulus_degree(degree)
        parameters.set_plain_modulus(plaintext_modulus)
        parameters.set_coeff_modulus([seal.Modulus(factor) for factor in factors])
        self.degree, self.t = degree, plaintext_modulus
        self.context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
        self.keys, self.public = seal.KeyGenerator(self.context), seal.PublicKey()
        self.keys.create_public_key(self.public)
        self.encoder, self.evaluator = seal.BatchEncoder(self.context), seal.Evaluator(self.context)

    def encode(self, values: list[int]) -> seal.Plaintext:
        plaintext = seal.Plaintext()
        self.encoder.encode([value % self.t for value in values], plaintext)
        return plaintext

    def encrypt(self, values: list[int]) -> seal.Ciphertext:
        ciphertext = seal.Ciphertext()
        seal.Encryptor(self.context, self.public).encrypt(self.encode(values), ciphertext)
        return ciphertext

    def decrypt(self, ciphertext: seal.Ciphertext) -> list[int]:
        plaintext = seal.Plaintext()
        seal.Decryptor(self.context, self.keys.secret_key()).decrypt(ciphertext, plaintext)
        return self.encoder.decode_uint64(plaintext)


def multiplication(bfv: Bfv) -> Work:
    """With relinearisation."""
    key, product = seal.RelinKeys(), seal.Ciphertext()
    bfv.keys.create_relin_keys(key)
    a, b = (random.choices(range(bfv.t), k=bfv.degree) for _ in range(2))
    factor_a, factor_b = bfv.encrypt(a), bfv.encrypt(b)

    def run() -> seal.Ciphertext:
        bfv.evaluator.multiply(factor_a, factor_b, product)
        bfv.evaluator.relinearize_inplace(product, key)
        return product

    return run, [x * y for x, y in zip(a, b, strict=True)]


def matrix_product(bfv: Bfv) -> Work:
    """Baby-step giant-step in 14 rotations. The vector comes repeated, and the diagonals are kept transformed."""
    key, evaluator, copies = seal.GaloisKeys(), bfv.evaluator, bfv.degree // SIDE
    bfv.keys.create_galois_keys(key)
    x, *m = (random.choices(range(-128, 128), k=SIDE) for _ in range(1 + SIDE))
    vector = bfv.encrypt(x * copies)
    rows = [[(i - k // BABY_STEPS * BABY_STEPS) % SIDE for i in range(SIDE)] for k in range(SIDE)]
    diagonals = [bfv.encode([m[i][(i + k) % SIDE] for i in rows[k]] * copies) for k in range(SIDE)]
    for diagonal in diagonals:
        evaluator.transform_to_ntt_inplace(diagonal, vector.parms_id())
    rotated, term, part, total, *babies = (seal.Ciphertext() for _ in range(4 + BABY_STEPS))

    def run() -> seal.Ciphertext:
        for step, baby in enumerate(babies):
            if step:
                evaluator.rotate_rows(vector if step == 1 else rotated, 1, key, rotated)
            evaluator.transform_to_ntt(rotated if step else vector, baby)
        for first in reversed(range(0, SIDE, BABY_STEPS)):
            target = total if first + BABY_STEPS == SIDE else part
            for step, baby in enumerate(babies):
                evaluator.multiply_plain(baby, diagonals[first + step], term if step else target)
                if step:
                    evaluator.add_inplace(target, term)
            evaluator.transform_from_ntt_inplace(target)
            if target is part:
                evaluator.rotate_rows_inplace(total, BABY_STEPS, key)
                evaluator.add_inplace(total, part)
        return total

    return run, [sum(a * b for a, b in zip(row, x, strict=True)) for row in m] * copies


def fastest_ms(route: str, runs: int, *parameters: int) -> float:
    bfv, seconds = Bfv(*parameters), []
    run, expected = {"bfv/multiply": multiplication, "bfv/evaluate": matrix_product}[route](bfv)
    for _ in range(runs):
        start = time.thread_time()
        result = run()
        seconds.append(time.thread_time() - start)
    if bfv.decrypt(result) != [value % bfv.t for value in expected]:
        sys.exit("the result is wrong")
    return 1000 * min(seconds)


print(fastest_ms(sys.argv[1], *map(int, sys.argv[2:])))
