//! Paillier's scheme as the textbook has it, and the routes with no appliance around them.

use std::rc::Rc;

use num_bigint::{BigInt, BigUint, RandBigInt};
use num_integer::Integer as _;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use scotopic_compute::{Accelerator, Error, Key, Request};
use scotopic_paillier::SCHEME;
use scotopic_paillier::files::{Content, Integer, Integers, PrivateKey, Residues, Scalars};
use scotopic_simulated::finish;

pub fn load(fabric: &Accelerator, file: Vec<u8>) -> Result<Rc<Key>, Error> {
    finish(fabric, b"", |cores| SCHEME.load(cores, file.into()).unwrap()).map(Rc::new)
}

/// `target` is a path, and then options as `name=value`, with spaces between.
pub fn call(
    fabric: &Accelerator,
    target: &'static str,
    key: Option<&Rc<Key>>,
    files: &[&[u8]],
) -> Result<Vec<u8>, Error> {
    let mut words = target.split(' ');
    let path = words.next().unwrap();
    let options = words.map(|option| option.split_once('=').map(|(name, value)| (name, value.into())).unwrap());
    let request = Request {
        key: key.cloned(),
        parameters: scotopic_http::Parameters(options.collect()),
        body: files.concat().into(),
    };
    finish(fabric, target.as_bytes(), |cores| SCHEME.compute(path, cores, request).unwrap())
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T, Error>, code: &str, cause: &str) {
    let Err(error) = outcome else { panic!("expected {code}: {cause}") };
    assert!(error.code == code && error.message.contains(cause), "{error:?}");
}

/// Integers of one size, in two's complement.
pub struct Packed(usize, Vec<u8>);

impl Packed {
    pub fn of<T: Clone + Into<BigInt>>(values: &[T]) -> Packed {
        let values: Vec<BigInt> = values.iter().cloned().map(Into::into).collect();
        let size = Integers::size_for(values.iter().map(|value| value.bits() as usize + 1).max().unwrap());
        let bytes = |value: &BigInt| (value + (BigInt::from(3) << (8 * size))).to_bytes_le().1[..size].to_vec();
        Packed(size, values.iter().flat_map(bytes).collect())
    }

    pub fn one(value: &BigUint) -> Packed {
        Packed::of(std::slice::from_ref(value))
    }

    pub fn integer(&self) -> Integer<'_> {
        Integer(&self.1)
    }

    pub fn integers(&self) -> Integers<'_> {
        Integers { size: self.0, bytes: &self.1 }
    }
}

pub fn unpack(integers: Integers) -> Vec<BigUint> {
    integers.iter().map(|integer| BigUint::from_bytes_le(integer.0)).collect()
}

pub fn write(content: Content, modulus: &BigUint, values: &[BigUint]) -> Vec<u8> {
    Residues { content, modulus: Packed::one(modulus).integer(), values: Packed::of(values).integers() }
        .write()
        .unwrap()
}

pub fn read(content: Content, reply: Result<Vec<u8>, Error>) -> Vec<BigUint> {
    unpack(Residues::parse(&reply.unwrap(), content).unwrap().values)
}

pub fn scalars<T: Clone + Into<BigInt>>(values: &[T], bits: usize, signed: bool) -> Vec<u8> {
    Scalars { bits, signed, values: Packed::of(values).integers() }.write().unwrap()
}

pub fn residue(value: impl Into<BigInt>, modulus: &BigUint) -> BigUint {
    value.into().mod_floor(&modulus.clone().into()).into_parts().1
}

pub struct Textbook {
    pub p: BigUint,
    pub q: BigUint,
    pub n: BigUint,
    pub square: BigUint,
    pub rng: ChaCha8Rng,
}

impl Textbook {
    pub fn new(bits: u64, seed: u64) -> Textbook {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let [p, q] = [bits / 2, bits - bits / 2].map(|bits| {
            let candidates = std::iter::repeat_with(|| rng.gen_biguint(bits) | BigUint::from(3u8) << (bits - 2));
            let mut sieved = candidates.filter(|x| (2..2000u32).all(|small| x % small != BigUint::ZERO));
            sieved.find(|x| BigUint::from(2u8).modpow(x, x) == 2u8.into()).unwrap()
        });
        Textbook::of(p, q)
    }

    pub fn of(p: BigUint, q: BigUint) -> Textbook {
        let n = &p * &q;
        Textbook { square: &n * &n, p, q, n, rng: ChaCha8Rng::seed_from_u64(0) }
    }

    pub fn private_key(&self) -> Vec<u8> {
        let [n, p, q] = [&self.n, &self.p, &self.q].map(Packed::one);
        PrivateKey { n: n.integer(), p: p.integer(), q: q.integer() }.write().unwrap()
    }

    pub fn random(&mut self) -> BigUint {
        self.rng.gen_biguint_below(&self.n)
    }

    pub fn encrypt_with(&self, m: &BigUint, nonce: &BigUint) -> BigUint {
        (m * &self.n + 1u8) * nonce.modpow(&self.n, &self.square) % &self.square
    }

    pub fn encrypt<T: Clone + Into<BigInt>>(&mut self, values: &[T]) -> Vec<BigUint> {
        let mut each = |m: &T| {
            let nonce = self.random();
            self.encrypt_with(&residue(m.clone(), &self.n), &nonce)
        };
        values.iter().map(&mut each).collect()
    }

    pub fn file(&self, ciphertexts: &[BigUint]) -> Vec<u8> {
        write(Content::Ciphertexts, &self.n, ciphertexts)
    }

    pub fn decrypt(&self, ciphertexts: &[BigUint]) -> Vec<BigUint> {
        let order = (&self.p - 1u8) * (&self.q - 1u8);
        let inverse = order.modinv(&self.n).unwrap();
        ciphertexts.iter().map(|c| c.modpow(&order, &self.square) / &self.n * &inverse % &self.n).collect()
    }

    /// Each with what its refusal says.
    pub fn bad_ciphertexts(&self) -> [(BigUint, &'static str); 5] {
        [
            (BigUint::ZERO, "is zero"),
            (self.square.clone(), "not below N^2"),
            ((&self.square << 500) + 1u8, "not below N^2"),
            (&self.p * 5u8, "not coprime"),
            (self.n.clone(), "not coprime"),
        ]
    }
}
