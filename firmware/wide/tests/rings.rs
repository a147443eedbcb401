//! Every library against big integers, in the simulator.

use num_bigint::{BigInt, BigUint, RandBigInt};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compute::{Accelerator, Cores, Error};
use scotopic_isa::{Config, Width};
use scotopic_simulated::{Simulated, finish};
use scotopic_wide::{Array, Exponents, MAX_BITS, Matrix, Ring, Weights};

struct Case {
    cores: Cores,
    ring: Ring,
    modulus: BigUint,
    rng: ChaCha8Rng,
}

fn one() -> BigUint {
    BigUint::from(1u8)
}

fn with_ring(config: Config, n: BigUint, digits: u32, body: impl AsyncFnOnce(Case) -> Result<(), Error> + 'static) {
    let operation = async move |cores: Cores| {
        let (limbs, bits) = (n.to_u64_digits(), n.bits() as usize);
        let ring = match digits {
            1 => Ring::new(&cores, &limbs[..], bits).await?,
            _ => Ring::squared(&cores, &limbs[..], bits).await?,
        };
        body(Case { cores, ring, modulus: n.pow(digits), rng: ChaCha8Rng::seed_from_u64(bits as u64) }).await
    };
    finish(&Accelerator::new(Simulated::new(config)), b"", |cores| Box::pin(operation(cores))).unwrap();
}

impl Case {
    async fn import(&self, values: &[BigUint]) -> Array {
        let limbs: Vec<_> = values.iter().map(BigUint::to_u64_digits).collect();
        let bits = values.iter().map(BigUint::bits).max().unwrap().max(1) as usize;
        self.ring.import(&self.cores, limbs.len(), bits, |index| &limbs[index][..]).await.unwrap()
    }

    async fn expect(&self, elements: &Array, expected: impl IntoIterator<Item = BigUint>) {
        let size = self.ring.bits() / 8;
        let bytes = self.ring.export(&self.cores, elements).await.unwrap().to_bytes(size);
        let found: Vec<_> = bytes.chunks(size).map(BigUint::from_bytes_le).collect();
        let expected: Vec<_> = expected.into_iter().map(|value| value % &self.modulus).collect();
        assert!(found == expected, "{:?} modulo {:x}", self.ring.shape(), self.modulus);
    }

    fn units(&mut self, count: usize) -> Vec<BigUint> {
        let values = std::iter::repeat_with(|| self.rng.gen_biguint_below(&self.modulus));
        values.filter(|value| value.modinv(&self.modulus).is_some()).take(count).collect()
    }

    fn power(&self, base: &BigUint, exponent: &BigInt) -> BigUint {
        let base = if *exponent < BigInt::ZERO { base.modinv(&self.modulus).unwrap() } else { base.clone() };
        base.modpow(exponent.magnitude(), &self.modulus)
    }

    fn power_product(&self, bases: &[BigUint], exponents: impl IntoIterator<Item = BigInt>) -> BigUint {
        bases.iter().zip(exponents).fold(one(), |all, (base, by)| all * self.power(base, &by) % &self.modulus)
    }
}

fn small(width: Width) -> Config {
    Config { cores: 2, ..Config::largest(width).unwrap() }
}

fn random_odd(bits: u64) -> BigUint {
    ChaCha8Rng::seed_from_u64(bits).gen_biguint(bits) | one() << (bits - 1) | one()
}

async fn check_kernels(mut case: Case) -> Result<(), Error> {
    let full = (one() << case.ring.bits()) - 1u8;
    let random = case.rng.gen_biguint_below(&case.modulus);
    let x = [BigUint::ZERO, case.modulus.clone(), &case.modulus - 1u8, full, random];
    let (cores, ring, elements) = (&case.cores, &case.ring, case.import(&x).await);
    case.expect(&elements, x.clone()).await;
    let products = ring.multiply(cores, &elements, &Array::of(elements.iter().skip(4))).await?;
    case.expect(&products, x.iter().map(|value| value * &x[4])).await;

    let (bases, exponents) = (Array::of(elements.iter().skip(2)), [0x9fu64, 0x25, 0x70].map(u64::to_le_bytes));
    let exponents = Exponents { bits: 8, size: 8, bytes: exponents.as_flattened() };
    let expected = x[2..].iter().zip([0x9f, 0x25, 0x70]).map(|(base, by)| case.power(base, &by.into()));
    let expected: Vec<_> = expected.collect();
    case.expect(&ring.powers(cores, &bases, None, exponents).await?, expected.clone()).await;
    let product = [expected.iter().product::<BigUint>()];
    case.expect(&ring.power_products(cores, &bases, None, exponents).await?, product.clone()).await;
    let matrix = Matrix { values: &[0x9f, 0x25, 0x70], bits: 8, constant_time: true };
    case.expect(&ring.matrix_powers(cores, &bases, matrix).await?, product).await;

    let bytes = |value: &BigUint| value.iter_u64_digits().flat_map(u64::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(x[..3].iter().map(|value| ring.holds(&bytes(value))).collect::<Vec<_>>(), [true, false, true]);
    assert!(!ring.holds(&bytes(&(one() << ring.bits()))));
    Ok(())
}

#[test]
fn every_size_multiplies_and_raises_extreme_operands() {
    for (&width, digits) in Width::ALL.iter().flat_map(|width| [(width, 1), (width, 2)]) {
        let (word, most) = (width.bits() as u64, MAX_BITS as u64 / u64::from(digits));
        for bits in (word..most).step_by(word as usize).chain([most]) {
            let n = match bits / word % 3 {
                0 => random_odd(bits),
                // The largest that needs no more words, and the smallest that needs this many.
                1 => (one() << bits) - (one() << (bits - 128)) - 1u8,
                _ => (one() << (bits - word)) + 1u8,
            };
            with_ring(small(width), n, digits, check_kernels);
        }
        for bits in [word, most] {
            with_ring(small(width), (one() << bits) - 1u8, digits, check_kernels);
        }
    }
    for n in [3u8, 5, 255] {
        with_ring(small(Width::W256), n.into(), 1, check_kernels);
    }
}

#[test]
fn one_digit_imports_integers_of_many_elements() {
    with_ring(small(Width::W256), random_odd(100), 1, async |mut case| {
        let values = [case.rng.gen_biguint(4096), (one() << 4096) - 1u8];
        case.expect(&case.import(&values).await, values).await;
        Ok(())
    });
}

#[test]
fn inverses_exist_unless_an_element_shares_a_factor() {
    for count in [1, 2, 8, 9, 70] {
        with_ring(small(Width::W384), random_odd(500) * 7u8, 2, async move |mut case| {
            let mut x = case.units(count);
            let inverses = case.ring.invert(&case.cores, &case.import(&x).await).await?.unwrap();
            case.expect(&inverses, x.iter().map(|value| value.modinv(&case.modulus).unwrap())).await;
            x[count / 2] = &x[count / 2] * 7u8 % &case.modulus;
            let elements = case.import(&x).await;
            assert!(case.ring.invert(&case.cores, &elements).await?.is_none());
            assert!(!case.ring.are_units(&case.cores, &elements).await?);
            Ok(())
        });
    }
}

/// The longest take more than one job.
#[test]
fn signed_exponents_of_any_length_match() {
    for (bits, length) in [(1usize, 1), (3, 2), (16, 4), (63, 5), (64, 3), (257, 9), (6000, 1)] {
        with_ring(small(Width::W256), random_odd(1000), 2, async move |mut case| {
            let (x, bound, size) = (case.units(length), BigInt::from(one() << bits), (bits / 64 + 1) * 8);
            let mut exponents: Vec<_> = (0..2 * length).map(|_| case.rng.gen_bigint_range(&-&bound, &bound)).collect();
            (exponents[0], exponents[length]) = (-&bound, &bound - 1);
            let complement =
                |value: &BigInt| (value + (BigInt::from(3) << (8usize * size))).to_bytes_le().1[..size].to_vec();
            let bytes: Vec<u8> = exponents.iter().flat_map(complement).collect();
            let (cores, ring, bases) = (&case.cores, &case.ring, case.import(&x).await);
            let inverses = ring.invert(cores, &bases).await?;
            let given = Exponents { bits, size, bytes: &bytes };
            let products = ring.power_products(cores, &bases, inverses.as_ref(), given).await?;
            case.expect(&products, exponents.chunks(length).map(|row| case.power_product(&x, row.to_vec()))).await;
            let given = Exponents { bytes: &bytes[..length * size], ..given };
            let powers = ring.powers(cores, &bases, inverses.as_ref(), given).await?;
            case.expect(&powers, x.iter().zip(&exponents).map(|(base, by)| case.power(base, by))).await;

            let last = &bytes[length * size..][..size];
            let combed =
                ring.comb(cores, &ring.teeth(cores, &bases, bits).await?, Exponents::single(last, bits)).await?;
            case.expect(&combed, x.iter().map(|base| case.power(base, &exponents[length]))).await;
            Ok(())
        });
    }
}

#[test]
fn matrices_and_public_weights_match() {
    for (rows, columns, bits) in [(1, 1, 1), (3, 70, 32), (150, 3, 5), (140, 210, 1)] {
        with_ring(small(Width::W256), random_odd(500), 2, async move |mut case| {
            let x = case.units(columns);
            let values: Vec<u32> = (0..rows * columns).map(|_| case.rng.r#gen::<u32>() >> (32 - bits)).collect();
            let rows = values.chunks(columns).map(|row| case.power_product(&x, row.iter().map(|&by| by.into())));
            let (cores, ring, bases, expected) = (&case.cores, &case.ring, case.import(&x).await, Vec::from_iter(rows));
            for constant_time in [false, true] {
                let matrix = Matrix { values: &values, bits, constant_time };
                case.expect(&ring.matrix_powers(cores, &bases, matrix).await?, expected.clone()).await;
            }
            let bytes = ring.export(cores, &bases).await?.to_bytes(128);
            let weights = Weights::new(values[..columns].iter().copied());
            let products = ring.weighted_product(cores, &weights, |index| &bytes[128 * index..][..128]).await?;
            case.expect(&products, [expected[0].clone(), x.iter().product()]).await;
            Ok(())
        });
    }
}
