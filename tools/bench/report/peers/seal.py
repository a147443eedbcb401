"""Prints the milliseconds of SEAL's fastest BFV multiplication, with relinearisation.

The arguments are the number of runs, the degree, the plaintext modulus and the factors of q.
"""

import random
import sys
import time

from tenseal import sealapi as seal


def multiplication_ms(runs: int, degree: int, plaintext_modulus: int, *factors: int) -> float:
    parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
    parameters.set_poly_modulus_degree(degree)
    parameters.set_plain_modulus(plaintext_modulus)
    parameters.set_coeff_modulus([seal.Modulus(factor) for factor in factors])
    context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
    keys, public, relinearisation = seal.KeyGenerator(context), seal.PublicKey(), seal.RelinKeys()
    keys.create_public_key(public)
    keys.create_relin_keys(relinearisation)
    encoder, evaluator = seal.BatchEncoder(context), seal.Evaluator(context)

    def encrypt(values: list[int]) -> seal.Ciphertext:
        plaintext, ciphertext = seal.Plaintext(), seal.Ciphertext()
        encoder.encode(values, plaintext)
        seal.Encryptor(context, public).encrypt(plaintext, ciphertext)
        return ciphertext

    a, b = (random.choices(range(plaintext_modulus), k=degree) for _ in range(2))
    factor_a, factor_b, product, seconds = encrypt(a), encrypt(b), seal.Ciphertext(), []
    for _ in range(runs):
        start = time.thread_time()
        evaluator.multiply(factor_a, factor_b, product)
        evaluator.relinearize_inplace(product, relinearisation)
        seconds.append(time.thread_time() - start)

    plaintext = seal.Plaintext()
    seal.Decryptor(context, keys.secret_key()).decrypt(product, plaintext)
    if encoder.decode_uint64(plaintext) != [x * y % plaintext_modulus for x, y in zip(a, b, strict=True)]:
        sys.exit("the product is wrong")
    return 1000 * min(seconds)


print(multiplication_ms(*map(int, sys.argv[1:])))
