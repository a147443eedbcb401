//! Decryption by halves. Modulo p^2, u = c^(p - 1) is 1 - m N, and likewise modulo q^2.
//!
//! A result that is wrong in one half only would give away a factor. So each half checks that u + m N is
//! one, which fails unless u is 1 modulo p. Three things make every fault in a half break that:
//!
//! - The half computes on integers below p^2. With two digits, a fault in the high one would pass.
//! - u is c^(p - 2) times a second copy of c, so a fault in c does not pass for another ciphertext.
//! - Both copies are multiplied by q^p, whose power is one. Otherwise a c that is 1 modulo N would hide a fault
//!   in the exponent.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use scotopic_compute::{Bytes, Cores, Error, Key, Request};
use scotopic_secret::reveal;
use scotopic_wide::integer::are_equal;
use scotopic_wide::{Array, Exponents, Ring, Work};
use zeroize::Zeroizing;

use crate::body::{reply, same_modulus};
use crate::files::{Content, Integer, Integers, PrivateKey, Residues, fingerprint};
use crate::group::Group;

struct Decryptor {
    group: Group,
    halves: Vec<Half>,
    /// For each half, an element that is -1 modulo its prime and 0 modulo the other's square. Then minus their sum.
    weights: Array,
}

struct Half {
    /// Modulo p^2.
    ring: Ring,
    /// p - 2.
    exponent: Zeroizing<Vec<u8>>,
    bits: usize,
    /// q^p twice, and then N.
    constants: Array,
}

/// In constant time.
fn minus(prime: Integer, small: u8, size: usize) -> Zeroizing<Vec<u8>> {
    let mut difference = Zeroizing::new(vec![0; size]);
    difference.iter_mut().zip(prime.0).fold(small, |owed, (to, byte)| {
        let borrow;
        (*to, borrow) = byte.overflowing_sub(owed);
        borrow.into()
    });
    difference
}

fn hex<'a>(bytes: impl Iterator<Item = &'a u8>) -> String {
    bytes.map(|byte| format!("{byte:02x}")).collect()
}

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Error> {
    let PrivateKey { n, p, q } = PrivateKey::parse(&file)?;
    let wrong_product = || Error::unprocessable("bad_key", "the key's factors do not multiply to its N");
    if p.bits() + q.bits() > n.bits() + 1 {
        return Err(wrong_product());
    }
    let (group, primes, bits) = (Group::new(&cores, n).await?, [p, q], p.bits().max(q.bits()));
    let (ring, size) = (&group.ring, Integers::size_for(bits));
    ring.reserve(&cores, 32)?;
    let others = ring.import(&cores, 2, bits, |half| primes[1 - half].0).await?;
    let own = Array::of([others.get(1), others.get(0)].into_iter());
    if !reveal(are_equal(ring.export(&cores, &ring.multiply(&cores, &own, &others).await?).await?.get(0), n.0)) {
        return Err(wrong_product());
    }

    let orders = Zeroizing::new([&minus(p, 1, size)[..], &minus(q, 1, size)].concat());
    let selectors = ring.powers(&cores, &others, None, Exponents { bits, size, bytes: &orders }).await?;
    let [_, other] = ring.slots();
    let weigh = |work: &mut Work, index: usize, result| {
        work.load(result, selectors.get(index % 2));
        if index < 2 {
            return work.negate(result);
        }
        work.load(other, selectors.get(1));
        work.add(result, other, result);
    };
    let weights = ring.elements(&cores, 3, weigh).await?;
    // Fermat's test of each factor, to the other as a base.
    let sum = ring.elements(&cores, 1, |work, _, result| {
        work.load(result, weights.get(2));
        work.reveal(result);
    });
    if !reveal(are_equal(&sum.await?.get(0)[..ring.digit_limbs()], &[1u64][..])) {
        return Err(Error::unprocessable("bad_key", "the key's factors are not two different primes"));
    }

    let squares = ring.export(&cores, &ring.multiply(&cores, &own, &own).await?).await?;
    let blinds = ring.export(&cores, &ring.multiply(&cores, &selectors, &others).await?).await?;
    let mut halves = Vec::new();
    for (half, prime) in primes.into_iter().enumerate() {
        let ring = Ring::new(&cores, squares.get(half), 2 * prime.bits()).await?;
        let constant = |index| if index < 2 { blinds.get(half) } else { group.ring.n() };
        let constants = ring.import(&cores, 3, 2 * n.bits(), constant).await?;
        halves.push(Half { ring, exponent: minus(prime, 2, size), bits: prime.bits(), constants });
    }
    let held = halves.iter().map(|half| half.ring.bytes() + half.constants.bytes() + size).sum::<usize>();
    let (name, digits) = (hex(fingerprint(n).iter()), hex(n.trimmed().iter().rev()));
    let details = [("bits", n.bits().to_string()), ("fingerprint", name), ("n", digits)];
    let bytes = group.bytes() + weights.bytes() + held;
    Ok(Key::new(Decryptor { group, halves, weights }, bytes, details))
}

impl Half {
    /// Each ciphertext's u, as an integer.
    async fn raise(&self, cores: &Cores, ciphertexts: Integers<'_>, bits: usize) -> Result<Array, Error> {
        let (ring, count, [_, other]) = (&self.ring, ciphertexts.count(), self.ring.slots());
        let blinded = |work: &mut Work, index, copy, result| {
            work.import(ciphertexts.get(index).0, bits, result);
            work.load(other, self.constants.get(copy));
            work.multiply(result, other, result);
        };
        let bases = ring.elements(cores, count, |work, index, result| blinded(work, index, 0, result)).await?;
        let powers = ring.powers(cores, &bases, None, Exponents::single(&self.exponent, self.bits)).await?;
        let complete = |work: &mut Work, index, result| {
            blinded(work, index, 1, result);
            work.load(other, powers.get(index));
            work.multiply(result, other, result);
            work.export(result);
        };
        ring.elements(cores, count, complete).await
    }

    async fn confirms(&self, cores: &Cores, powers: &Array, plaintexts: &Array, bits: usize) -> Result<bool, Error> {
        let [_, other] = self.ring.slots();
        let sum = |work: &mut Work, index, result| {
            work.import(plaintexts.get(index), bits, result);
            work.load(other, self.constants.get(2));
            work.multiply(result, other, result);
            work.import(powers.get(index), 2 * self.bits, other);
            work.add(result, other, result);
            work.export(result);
        };
        let sums = self.ring.elements(cores, powers.count(), sum).await?;
        Ok(sums.iter().fold(true, |all, sum| all & are_equal(sum, &[1u64][..])))
    }
}

pub async fn run(cores: Cores, request: Request) -> Result<Vec<u8>, Error> {
    let Decryptor { group, halves, weights } = request.key()?;
    let Residues { modulus: n, values: ciphertexts, .. } = Residues::parse(&request.body, Content::Ciphertexts)?;
    same_modulus(n, group.n())?;
    group.check_range(ciphertexts)?;
    let (ring, count) = (&group.ring, ciphertexts.count());
    ring.reserve(&cores, 2 * count)?;

    let mut powers = Vec::new();
    for half in halves {
        powers.push(half.raise(&cores, ciphertexts, 2 * n.bits()).await?);
    }
    // The weighted sum of both 1 - u is m N, whose high digit is m.
    let ([sum, term, weight], digit) = (ring.slots(), ring.shape().words);
    let plaintexts = ring.map(&cores, count, digit, |work, index| {
        work.load(sum, weights.get(2));
        for (half, powers) in powers.iter().enumerate() {
            work.import(powers.get(index), 2 * n.bits(), term);
            work.load(weight, weights.get(half));
            work.multiply(term, weight, term);
            work.add(sum, term, sum);
        }
        work.reveal(sum);
        work.store(sum + digit, digit);
    });
    let plaintexts = plaintexts.await?;

    let mut is_right = true;
    for (half, powers) in halves.iter().zip(&powers) {
        is_right &= half.confirms(&cores, powers, &plaintexts, n.bits()).await?;
    }
    if reveal(is_right) {
        return reply(Content::Plaintexts, n, &plaintexts);
    }
    // A ciphertext that is not coprime to N fails in the same way.
    group.import(&cores, ciphertexts).await?;
    Err(Error::fault("a decryption failed its check"))
}
