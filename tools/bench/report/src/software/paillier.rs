//! The Paillier paper's workloads in GMP, on one core. No input is checked.

use anyhow::{Context, Result, anyhow};
use rug::Integer as Big;
use rug::integer::Order;
use rug::ops::RemRounding;
use scotopic_bench::Computation;
use scotopic_paillier::files::{
    Content, Database, DistanceReply, EncryptionKey, FunctionKey, Integer, Integers, PrivateKey, Residues,
    UserCiphertext,
};
use scotopic_paillier::mife_masks::UserMasks;
use scotopic_paillier::routes as paths;

use super::work::{Baseline, Work};

pub const BASELINES: &[Baseline] = &[
    (paths::DECRYPT, decrypt),
    (paths::DISTANCES, distances),
    (paths::MIFE_ENCRYPT, mife_encrypt),
    (paths::MIFE_DECRYPT, mife_decrypt),
];

fn big(integer: Integer) -> Big {
    Big::from_digits(integer.0, Order::Lsf)
}

fn key(computation: &Computation) -> Result<&[u8]> {
    computation.key.as_deref().context("the workload has no key")
}

/// Gives `write` the values, which are below `limit`, as a file holds them.
fn reply(
    values: &[Big],
    limit: &Big,
    write: impl FnOnce(Integers) -> Result<Vec<u8>, scotopic_protocol::Error>,
) -> Result<Vec<u8>> {
    let size = Integers::size_for(limit.significant_bits() as usize);
    let mut bytes = vec![0u8; size * values.len()];
    values.iter().zip(bytes.chunks_mut(size)).for_each(|(value, place)| value.write_digits(place, Order::Lsf));
    Ok(write(Integers { size, bytes: &bytes })?)
}

fn inverse(value: &Big, modulus: &Big) -> Result<Big> {
    value.clone().invert(modulus).map_err(|_| anyhow!("a value has no inverse"))
}

/// Arithmetic modulo N^2.
struct Ring {
    n: Big,
    square: Big,
}

impl Ring {
    fn new(n: Integer) -> Ring {
        Ring { n: big(n), square: big(n).square() }
    }

    fn multiply(&self, a: &mut Big, b: &Big) {
        *a *= b;
        *a %= &self.square;
    }

    fn square(&self, a: &mut Big) {
        a.square_mut();
        *a %= &self.square;
    }

    /// The first `count` powers, from the zeroth.
    fn powers(&self, base: &Big, count: usize) -> Vec<Big> {
        std::iter::successors(Some(Big::from(1)), |power| Some(Big::from(power * base) % &self.square))
            .take(count)
            .collect()
    }
}

/// By the Chinese remainder theorem, with `mpz_powm_sec`.
fn decrypt(computation: &Computation) -> Result<Work<'_>> {
    let PrivateKey { n, p, q } = PrivateKey::parse(key(computation)?)?;
    let half = |p: Big, q: Big| -> Result<_> { Ok((inverse(&q, &p)?, p.clone().square(), p, q)) };
    let (halves, modulus) = ([half(big(p), big(q))?, half(big(q), big(p))?], big(n));
    Ok(Box::new(move || {
        let plaintext = |c: Big| {
            let parts = halves.iter().map(|(inverse, square, p, q)| {
                let power = Big::from(&c % square).secure_pow_mod(&Big::from(p - 1u8), square);
                (p - power / p) * inverse % p * inverse % p * q
            });
            parts.sum::<Big>() % &modulus
        };
        let ciphertexts = Residues::parse(&computation.files[0], Content::Ciphertexts)?.values;
        let plaintexts: Vec<_> = ciphertexts.iter().map(big).map(plaintext).collect();
        reply(&plaintexts, &modulus, |values| Residues { content: Content::Plaintexts, modulus: n, values }.write())
    }))
}

/// The paper's Algorithm 1(b): every power of each column's ciphertext is made once.
fn distances(computation: &Computation) -> Result<Work<'_>> {
    let database = Database::parse(key(computation)?)?;
    let values: Vec<_> = database.values.iter().map(|&value| u32::from_le_bytes(value) as usize).collect();
    let norms: Vec<usize> = values.chunks(database.columns).map(|row| row.iter().map(|y| y * y).sum()).collect();
    Ok(Box::new(move || {
        let Residues { modulus: n, values: query, .. } = Residues::parse(&computation.files[0], Content::Ciphertexts)?;
        let (ring, last) = (Ring::new(n), big(query.get(database.columns)));
        let mut sums: Vec<_> =
            norms.iter().map(|&norm| (Big::from(norm) * &ring.n + 1u8) * &last % &ring.square).collect();
        for column in 0..database.columns {
            let powers = ring.powers(&big(query.get(column)), 1 << database.bits);
            let values = values[column..].iter().step_by(database.columns);
            sums.iter_mut().zip(values).for_each(|(sum, &y)| ring.multiply(sum, &powers[y]));
        }
        let rows = sums.len();
        reply(&sums, &ring.square, |ciphertexts| {
            DistanceReply { rows, slot_bits: 0, nonce: None, n, ciphertexts }.write()
        })
    }))
}

/// With a comb for each of the key's bases.
fn mife_encrypt(computation: &Computation) -> Result<Work<'_>> {
    const TEETH: u32 = 8;
    let key @ EncryptionKey { setup, user, n, .. } = EncryptionKey::parse(key(computation)?)?;
    let (ring, l) = (Ring::new(n), big(key.mask_modulus));
    let gap = ring.n.significant_bits().div_ceil(TEETH);
    let comb = |mut base: Big| {
        let mut table = vec![Big::from(1)];
        for _ in 0..TEETH {
            table.extend(Vec::from_iter(table.iter().map(|entry| Big::from(entry * &base) % &ring.square)));
            (0..gap).for_each(|_| ring.square(&mut base));
        }
        table
    };
    let combs: Vec<_> = key.bases.iter().map(big).map(comb).collect();
    Ok(Box::new(move || {
        let r = Big::from_digits(&Vec::from_iter(n.0.iter().map(|_| rand::random::<u8>())), Order::Lsf)
            % Big::from(&ring.n >> 2u32);
        let mut elements = vec![Big::from(1); combs.len()];
        for (element, table) in elements.iter_mut().zip(&combs) {
            for bit in (0..gap).rev() {
                let entry: usize = (0..TEETH).map(|tooth| usize::from(r.get_bit(tooth * gap + bit)) << tooth).sum();
                ring.square(element);
                ring.multiply(element, &table[entry]);
            }
        }
        let x = Residues::parse(&computation.files[0], Content::Integers)?.values;
        let masks = UserMasks::new(key.masks, key.length(), key.mask_modulus.bits()).of_round(0)?;
        let masks = masks.chunks(masks.len() / key.length()).map(Integer);
        for ((element, x), u) in elements[1..].iter_mut().zip(x.iter()).zip(masks) {
            ring.multiply(element, &((big(x) + big(u)) % &l * &ring.n + 1u8));
        }
        reply(&elements, &ring.square, |elements| UserCiphertext { setup, user, round: 0, n, elements }.write())
    }))
}

/// One product of powers, whose terms share their squarings.
fn mife_decrypt(computation: &Computation) -> Result<Work<'_>> {
    let key = FunctionKey::parse(key(computation)?)?;
    let (ring, l, exponents) = (Ring::new(key.n), big(key.mask_modulus), key.exponents);
    let minus_d = |user| {
        (Big::from(exponents.sign(user) & 1) << (8 * exponents.values.size as u32)) - big(exponents.values.get(user))
    };
    let minus_d: Vec<_> = (0..key.users()).map(minus_d).collect();
    Ok(Box::new(move || {
        let mut terms = Vec::new();
        for file in &computation.files {
            let UserCiphertext { user, elements, .. } = UserCiphertext::parse(file)?;
            let weights = key.weights[user * key.length()..].iter().map(|&y| i32::from_le_bytes(y).into());
            for (base, exponent) in elements.iter().map(big).zip([minus_d[user].clone()].into_iter().chain(weights)) {
                let base = if exponent < 0 { inverse(&base, &ring.square)? } else { base };
                // A table of powers pays only for a long exponent.
                let window = if exponent.significant_bits() > 32 { 7 } else { 1 };
                terms.push((ring.powers(&base, 1 << window), window, exponent.abs()));
            }
        }
        terms.sort_by_key(|(.., exponent)| std::cmp::Reverse(exponent.significant_bits()));
        let mut product = Big::from(1);
        for bit in (0..exponents.bits as u32).rev() {
            ring.square(&mut product);
            let live = terms.iter().take_while(|(.., exponent)| exponent.significant_bits() > bit);
            for (powers, window, exponent) in live.filter(|(_, window, _)| bit % window == 0) {
                match (0..*window).map(|place| usize::from(exponent.get_bit(bit + place)) << place).sum() {
                    0usize => {}
                    digit => ring.multiply(&mut product, &powers[digit]),
                }
            }
        }
        let sum = product / &ring.n;
        let sum = if sum > Big::from(&ring.n >> 1u32) { sum - &ring.n } else { sum };
        let modulus = key.mask_modulus;
        reply(&[(sum - big(key.mask)).rem_euc(&l)], &l, |values| {
            Residues { content: Content::Integers, modulus, values }.write()
        })
    }))
}
