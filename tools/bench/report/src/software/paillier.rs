//! The Paillier paper's workloads in GMP and in OpenSSL. GMP serves both for what is not a product or a power modulo
//! a square. No input is checked.

use std::collections::BTreeMap;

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

use super::modulus::{Gmp, Modulus};
use super::openssl::OpenSsl;
use super::work::{Baseline, Work};

pub const BASELINES: &[Baseline] = &[
    (paths::DECRYPT, "GMP", decrypt::<Gmp>),
    (paths::DECRYPT, "OpenSSL", decrypt::<OpenSsl>),
    (paths::DISTANCES, "GMP", distances::<Gmp>),
    (paths::DISTANCES, "OpenSSL", distances::<OpenSsl>),
    (paths::MIFE_ENCRYPT, "GMP", mife_encrypt::<Gmp>),
    (paths::MIFE_ENCRYPT, "OpenSSL", mife_encrypt::<OpenSsl>),
    (paths::MIFE_DECRYPT, "GMP", mife_decrypt::<Gmp>),
    (paths::MIFE_DECRYPT, "OpenSSL", mife_decrypt::<OpenSsl>),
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

/// By the Chinese remainder theorem, in constant time.
fn decrypt<M: Modulus>(computation: &Computation) -> Result<Work<'_>> {
    let PrivateKey { n, p, q } = PrivateKey::parse(key(computation)?)?;
    let half = |p: Big, q: Big| -> Result<_> {
        let square = p.clone().square();
        Ok((inverse(&q, &p)?, M::new(&square)?, square, p, q))
    };
    let (halves, modulus) = ([half(big(p), big(q))?, half(big(q), big(p))?], big(n));
    Ok(Box::new(move || {
        let plaintext = |c: Big| {
            let parts = halves.iter().map(|(inverse, ring, square, p, q)| {
                let power = ring.secret_power(&Big::from(&c % square), &Big::from(p - 1u8));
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
fn distances<M: Modulus>(computation: &Computation) -> Result<Work<'_>> {
    let database = Database::parse(key(computation)?)?;
    let values: Vec<_> = database.values.iter().map(|&value| u32::from_le_bytes(value) as usize).collect();
    let norms: Vec<usize> = values.chunks(database.columns).map(|row| row.iter().map(|y| y * y).sum()).collect();
    Ok(Box::new(move || {
        let Residues { modulus: n, values: query, .. } = Residues::parse(&computation.files[0], Content::Ciphertexts)?;
        let (modulus, square) = (big(n), big(n).square());
        let ring = M::new(&square)?;
        let element = |column| ring.enter(&big(query.get(column)));
        let last = element(database.columns);
        let start = |&norm: &usize| ring.product(&ring.enter(&(Big::from(norm) * &modulus + 1u8)), &last);
        let mut sums: Vec<_> = norms.iter().map(start).collect();
        for column in 0..database.columns {
            let powers = ring.powers(&element(column), 1 << database.bits);
            let values = values[column..].iter().step_by(database.columns);
            sums.iter_mut().zip(values).for_each(|(sum, &y)| ring.multiply(sum, &powers[y]));
        }
        reply(&Vec::from_iter(sums.iter().map(|sum| ring.leave(sum))), &square, |ciphertexts| {
            DistanceReply { rows: sums.len(), slot_bits: 0, nonce: None, n, ciphertexts }.write()
        })
    }))
}

/// With a comb for each of the key's bases.
fn mife_encrypt<M: Modulus>(computation: &Computation) -> Result<Work<'_>> {
    const TEETH: u32 = 8;
    let key @ EncryptionKey { setup, user, n, .. } = EncryptionKey::parse(key(computation)?)?;
    let (modulus, square, l) = (big(n), big(n).square(), big(key.mask_modulus));
    let (ring, gap) = (M::new(&square)?, modulus.significant_bits().div_ceil(TEETH));
    let comb = |base: Big| {
        let (mut base, mut table) = (ring.enter(&base), vec![ring.one()]);
        for _ in 0..TEETH {
            table.extend(Vec::from_iter(table.iter().map(|entry| ring.product(entry, &base))));
            (0..gap).for_each(|_| ring.square(&mut base));
        }
        table
    };
    let combs: Vec<_> = key.bases.iter().map(big).map(comb).collect();
    Ok(Box::new(move || {
        let r = Big::from_digits(&Vec::from_iter(n.0.iter().map(|_| rand::random::<u8>())), Order::Lsf)
            % Big::from(&modulus >> 2u32);
        let mut elements = vec![ring.one(); combs.len()];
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
            ring.multiply(element, &ring.enter(&((big(x) + big(u)) % &l * &modulus + 1u8)));
        }
        let elements = Vec::from_iter(elements.iter().map(|element| ring.leave(element)));
        reply(&elements, &square, |elements| UserCiphertext { setup, user, round: 0, n, elements }.write())
    }))
}

/// One product of powers, whose terms share their squarings. Bases with the same exponent are multiplied first.
fn mife_decrypt<M: Modulus>(computation: &Computation) -> Result<Work<'_>> {
    let key = FunctionKey::parse(key(computation)?)?;
    let (modulus, square, l, exponents) = (big(key.n), big(key.n).square(), big(key.mask_modulus), key.exponents);
    let ring = M::new(&square)?;
    let minus_d = |user| {
        (Big::from(exponents.sign(user) & 1) << (8 * exponents.values.size as u32)) - big(exponents.values.get(user))
    };
    let minus_d: Vec<_> = (0..key.users()).map(minus_d).collect();
    Ok(Box::new(move || {
        let mut bases = BTreeMap::<Big, M::Residue>::new();
        for file in &computation.files {
            let UserCiphertext { user, elements, .. } = UserCiphertext::parse(file)?;
            let weights = key.weights[user * key.length()..].iter().map(|&y| i32::from_le_bytes(y).into());
            for (base, exponent) in elements.iter().map(big).zip([minus_d[user].clone()].into_iter().chain(weights)) {
                let base = ring.enter(&if exponent < 0 { inverse(&base, &square)? } else { base });
                bases.entry(exponent.abs()).and_modify(|product| ring.multiply(product, &base)).or_insert(base);
            }
        }
        let term = |(exponent, base): (Big, M::Residue)| {
            // A table of powers pays only for a long exponent.
            let window = if exponent.significant_bits() > 32 { 7 } else { 1 };
            (ring.powers(&base, 1 << window), window, exponent)
        };
        let (terms, mut product) = (Vec::from_iter(bases.into_iter().rev().map(term)), ring.one());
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
        let sum = ring.leave(&product) / &modulus;
        let sum = if sum > Big::from(&modulus >> 1u32) { sum - &modulus } else { sum };
        reply(&[(sum - big(key.mask)).rem_euc(&l)], &l, |values| {
            Residues { content: Content::Integers, modulus: key.mask_modulus, values }.write()
        })
    }))
}
