//! Whole transforms on the simulator, against num-bigint.

use num_bigint::{BigUint, RandBigInt};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compute::{Accelerator, Error};
use scotopic_isa::{CONFIGS, Config, Width};
use scotopic_ntt::{Tables, forward, inverse};
use scotopic_simulated::{Simulated, finish};

fn integer(limbs: &[u64]) -> BigUint {
    BigUint::from_bytes_le(&Vec::from_iter(limbs.iter().flat_map(|limb| limb.to_le_bytes())))
}

fn prime(width: Width, index: usize) -> BigUint {
    integer(&Tables::of(width).primes[index].modulus[..width.limbs()])
}

fn transform(
    fabric: &Accelerator,
    width: Width,
    (prime, degree): (usize, usize),
    back: bool,
    values: &[BigUint],
) -> Result<Vec<BigUint>, Error> {
    let limbs = values.iter().flat_map(|value| value.iter_u64_digits().chain([0; 6]).take(width.limbs()));
    let words = Vec::from_iter(limbs);
    let result = finish(fabric, b"", |cores| {
        Box::pin(async move {
            if back {
                inverse(&cores, prime, degree, &words).await
            } else {
                forward(&cores, prime, degree, &words).await
            }
        })
    });
    Ok(result?.chunks(width.limbs()).map(integer).collect())
}

#[test]
fn values_are_those_at_distinct_roots_and_the_inverse_undoes_them() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let configs = CONFIGS.iter().cycle().zip([(4, 16384), (2, 2048), (1, 4096), (2, 1024), (3, 8192), (1, 1024)]);
    for (&config, (index, degree)) in configs {
        let index = index % Tables::of(config.width).primes.len();
        let (fabric, p) = (&Accelerator::new(Simulated::new(config)), prime(config.width, index));
        let x = (0..degree).map(|i| BigUint::from(u8::from(i == 1)));
        let random = (0..degree).map(|i| if i % 5 == 0 { &p - 1u8 } else { rng.gen_biguint_below(&p) });
        let polynomials = Vec::from_iter(x.chain(random));
        let values = transform(fabric, config.width, (index, degree), false, &polynomials).unwrap();
        let roots = &values[..degree];
        assert_eq!(std::collections::HashSet::<_>::from_iter(roots).len(), degree);
        for point in [0, degree - 1, rng.gen_range(0..degree), rng.gen_range(0..degree)] {
            assert_eq!(roots[point].modpow(&degree.into(), &p), &p - 1u8);
            let horner =
                polynomials[degree..].iter().rev().fold(BigUint::ZERO, |sum, c| (sum * &roots[point] + c) % &p);
            assert_eq!(values[degree + point], horner, "{} at {degree}", config.name);
        }
        let cycles = fabric.counts().fabric_cycles;
        assert!(transform(fabric, config.width, (index, degree), true, &values).unwrap() == polynomials);
        println!(
            "{} at {degree}: {cycles} cycles forward and {} back",
            config.name,
            fabric.counts().fabric_cycles - cycles
        );
    }
}

#[test]
fn the_moduli_are_primes_just_below_a_word() {
    for &width in Width::ALL {
        for p in (0..Tables::of(width).primes.len()).map(|index| prime(width, index)) {
            assert!(((BigUint::from(1u8) << width.bits()) - &p).bits() <= 32);
            let euler = [2u8, 3, 5, 7, 11, 13].map(|base| BigUint::from(base).modpow(&(&p >> 1), &p));
            assert!(euler.iter().all(|symbol| symbol.bits() == 1 || symbol + 1u8 == p));
        }
    }
}

#[test]
fn a_wrong_size_or_prime_is_refused() {
    let config = Config::named("small").unwrap();
    for (prime, degree, words) in
        [(0, 512, 512), (0, 1536, 1536), (0, 32768, 32768), (0, 1024, 1025), (0, 1024, 0), (5, 1024, 1024)]
    {
        let refusal = transform(
            &Accelerator::new(Simulated::new(config)),
            config.width,
            (prime, degree),
            false,
            &vec![BigUint::ZERO; words],
        );
        assert_eq!(refusal.unwrap_err().code, "malformed");
    }
}

#[test]
fn the_window_is_wiped_after_a_transform() {
    let config = Config::named("small").unwrap();
    let fabric = &Accelerator::new(Simulated::new(config));
    transform(fabric, config.width, (0, 1024), false, &vec![BigUint::from(7u8); 1024]).unwrap();
    let window = fabric.inspect(|fabric: &mut Simulated| fabric.machine().window()[..1 << 16].to_vec()).unwrap();
    assert!(window.iter().all(|&beat| beat == [0; 2]));
}
