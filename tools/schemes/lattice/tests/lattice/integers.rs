//! What a user would compute in the clear, or a refusal that names its cause.

use fhe::bfv::{Ciphertext, Encoding, Plaintext, PublicKey, RelinearizationKey, SecretKey};
use fhe_rand::SeedableRng;
use fhe_traits::{DeserializeParametrized, FheDecoder, FheDecrypter, FheEncoder, FheEncrypter, Serialize};
use num_bigint::BigInt;
use rand::Rng;
use scotopic_lattice_host::bfv::{Context, DEFAULT_RESULT_BOUND, Keys};
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::*;
use scotopic_lattice_host::{Bound, Contents, Decrypted, Error, Operation, Packing, Range, describe, yashe};

use crate::oracle::products;
use crate::refusals::{changed, fails, refused};
use crate::rig::{Rig, parse, rng};

/// Where a ciphertext in the appliance's form states its bound, its length and its packing.
const CONTENTS: usize = 144;

struct Setup {
    context: Context,
    keys: Keys,
}

impl Setup {
    fn new(context: Result<Context, Error>, seed: u64) -> Setup {
        let context = context.unwrap();
        Setup { keys: context.generate(&mut rng(seed)).unwrap(), context }
    }

    fn with_modulus(t: u64, seed: u64) -> Setup {
        Setup::new(Context::standard(4096, t), seed)
    }

    /// As a program that uses the library leaves them.
    fn without_stamps(self) -> Setup {
        let library = &self.context.library;
        let keys = Keys {
            secret: SecretKey::from_bytes(&self.keys.secret, library).unwrap().to_bytes().into(),
            public: PublicKey::from_bytes(&self.keys.public, library).unwrap().to_bytes(),
            relinearisation: RelinearizationKey::from_bytes(&self.keys.relinearisation, library).unwrap().to_bytes(),
        };
        Setup { keys, ..self }
    }

    fn rig(&self) -> Rig {
        let mut rig = Rig::new("zcu102");
        rig.load(&self.context.import_key(&self.keys.relinearisation).unwrap()).unwrap();
        rig
    }

    /// In the appliance's form.
    fn encrypt(&self, values: &[i64], packing: Packing, range: Range) -> Result<Vec<u8>, Error> {
        let key = self.context.public_key(&self.keys.public)?;
        self.context.import_ciphertext(&self.context.encrypt(&key, values, packing, range, &mut rng(9))?)
    }

    fn slots(&self, values: &[i64]) -> Vec<u8> {
        self.encrypt(values, Packing::Slots, Range::IntegerType).unwrap()
    }

    /// By the library alone, in its form.
    fn encrypt_bare(&self, values: &[i64], encoding: Encoding) -> Vec<u8> {
        let plain = Plaintext::try_encode(values, encoding, &self.context.library).unwrap();
        let key = PublicKey::from_bytes(&self.keys.public, &self.context.library).unwrap();
        key.try_encrypt(&plain, &mut fhe_rand::rngs::StdRng::seed_from_u64(1)).unwrap().to_bytes()
    }

    fn decrypt_as(&self, text: &[u8], packing: Option<Packing>) -> Result<Decrypted, Error> {
        self.context.decrypt(&self.context.secret_key(&self.keys.secret)?, &self.context.ciphertext(text)?, packing)
    }

    fn decrypt(&self, text: &[u8]) -> Result<Vec<i64>, Error> {
        self.decrypt_as(text, None).map(|plain| plain.values)
    }
}

/// Random values up to this magnitude, the first two at the ends of that range.
fn signed(count: usize, most: i64, seed: u64) -> Vec<i64> {
    let mut rng = rng(seed);
    [most, -most].into_iter().chain((2..count).map(|_| rng.gen_range(-most..=most))).collect()
}

fn convolution(a: &[i64], b: &[i64]) -> Vec<i64> {
    let [a, b] = [a, b].map(|values| Vec::from_iter((0..4096).map(|i| BigInt::from(*values.get(i).unwrap_or(&0)))));
    products(&[(&a, &b)]).iter().map(|value| value.try_into().unwrap()).collect()
}

#[test]
fn the_default_modulus_holds_what_it_promises_and_no_more() {
    for degree in [4096, 8192] {
        let setup = Setup::new(Context::for_results(degree, DEFAULT_RESULT_BOUND), 1);
        let (rig, [x, y]) = (&mut setup.rig(), [1, 2].map(|seed| signed(degree, 1 << 15, seed)));
        let mut text = rig.call(BFV_MULTIPLY, &[&setup.slots(&x), &setup.slots(&y)]).unwrap();
        for _ in 0..3 {
            text = rig.call(BFV_ADD, &[&text, &text]).unwrap();
        }
        assert!(setup.decrypt(&text).unwrap() == Vec::from_iter(x.iter().zip(&y).map(|(x, y)| 8 * x * y)));
        refused(rig, BFV_ADD, &[&text, &text], "overflow", "could give 17179869184");
        refused(rig, BFV_MULTIPLY, &[&text, &setup.slots(&[1])], "overflow", "might wrap");
    }
}

#[test]
fn a_chosen_modulus_is_the_least_that_holds_the_bound() {
    for (degree, bound, t) in [(4096, 1, 40_961), (4096, 20_480, 40_961), (4096, 20_481, 65_537), (8192, 9, 65_537)] {
        assert_eq!(Context::for_results(degree, bound).unwrap().parameters.plaintext_modulus(), t);
    }
    for (degree, bits) in [(4096, 34), (8192, 41)] {
        let (setup, ends) = (Setup::new(Context::for_results(degree, 1 << bits), 1), signed(degree, 1 << bits, 1));
        assert!(setup.decrypt(&setup.slots(&ends)).unwrap() == ends);
        fails(Context::for_results(degree, (1 << bits) + 1), &format!("from 1 to 2^{bits}"));
    }
    fails(Context::standard(4096, 60_000_000_000).unwrap().generate(&mut rng(1)), "decryption is wrong above");
    assert_eq!(yashe::plaintext_modulus_for(100).unwrap(), 201);
    fails(yashe::plaintext_modulus_for(1 << 19), "from 1 to 524287");
}

#[test]
fn a_bound_shows_only_an_integer_type_or_what_was_declared() {
    let setup = Setup::with_modulus(1 << 33, 1);
    let encrypt = |value, range| setup.encrypt(&[0, value], Packing::Coefficients, range);
    let bound = |value, range| parse(&encrypt(value, range).unwrap()).contents.unwrap().bound.map(|it| it.magnitude);
    for (values, expected) in [([0, -128], 1 << 7), ([-129, 32_767], 1 << 15), ([40_000, -1 << 31], 1 << 31)] {
        assert_eq!(values.map(|value| bound(value, Range::IntegerType)), [Some(expected); 2]);
    }
    assert_eq!(bound(3 << 30, Range::IntegerType), Some((1 << 32) - 1));
    assert_eq!([bound(-7, Range::Bound(10)), bound(-7, Range::Modular)], [Some(10), None]);
    fails(encrypt(1 << 32, Range::IntegerType), "value 1 is too large");
    fails(encrypt(-11, Range::Bound(10)), "value 1 is above the bound 10");
    fails(encrypt(1, Range::Bound(1 << 32)), "the bound 4294967296 is too large");
}

#[test]
fn the_bound_of_a_product_of_polynomials_is_reached() {
    let parameters = Context::standard(4096, 1 << 30).unwrap().parameters;
    let contents =
        |magnitude, length| Some(Contents { packing: Packing::Coefficients, bound: Some(Bound { magnitude, length }) });
    for (a, b) in [(1, 1), (3, 5), (2048, 2049), (4096, 7), (4096, 4096)] {
        let product = convolution(&vec![3; a], &vec![-5; b]);
        let largest = product.iter().map(|value| value.unsigned_abs()).max().unwrap();
        let length = product.iter().rposition(|&value| value != 0).unwrap() + 1;
        let stated = Operation::Multiply.contents([contents(3, a), contents(5, b)], &parameters).unwrap();
        assert_eq!(stated, contents(largest, length));
    }
}

#[test]
fn a_ciphertext_knows_its_packing() {
    let setup = Setup::with_modulus(65_537, 1);
    let (rig, text) = (&mut setup.rig(), setup.encrypt(&[3, -5], Packing::Coefficients, Range::Bound(5)).unwrap());
    assert_eq!(setup.decrypt(&rig.call(BFV_MULTIPLY, &[&text, &text]).unwrap()).unwrap()[..4], [9, -30, 25, 0]);
    fails(setup.decrypt_as(&setup.slots(&[1]), Some(Packing::Coefficients)), "holds slots, not coefficients");
    refused(rig, BFV_ADD, &[&text, &setup.slots(&[1])], "wrong_parameters", "holds coefficients, and the second slots");

    fails(setup.decrypt(&changed(&text, CONTENTS, &[4])), "value 1 is beyond the bound");
    fails(setup.decrypt(&changed(&text, CONTENTS + 8, &[1])), "value 1 is beyond the bound");
    for (at, bytes) in [(0, &[0][..]), (0, &[1, 128]), (8, &[0]), (8, &[1, 16])] {
        refused(rig, BFV_ADD, &[&text, &changed(&text, CONTENTS + at, bytes)], "malformed", "its bound does not fit");
    }
    refused(rig, BFV_ADD, &[&text, &changed(&text, CONTENTS + 12, &[3])], "malformed", "its packing");
}

#[test]
fn residues_wrap_and_so_does_whatever_is_computed_from_them() {
    let setup = Setup::with_modulus(65_537, 1);
    let (rig, integers) = (&mut setup.rig(), setup.slots(&[300, -5]));
    let ours = setup.encrypt(&[300, 3], Packing::Slots, Range::Modular).unwrap();
    let theirs = setup.context.import_ciphertext(&setup.encrypt_bare(&[300, 3], Encoding::simd())).unwrap();
    for operands in [[&ours, &integers], [&integers, &theirs], [&theirs, &integers]] {
        let product = rig.call(BFV_MULTIPLY, &operands.map(|file| &file[..])).unwrap();
        assert_eq!(setup.decrypt(&product).unwrap()[..2], [90_000 - 65_537, 65_537 - 15]);
    }
    let sum = rig.call(BFV_ADD, &[&theirs, &integers]).unwrap();
    assert_eq!(parse(&sum).label.setup, parse(&integers).label.setup);
    // A client that sends version 1 gets it back.
    assert_eq!(rig.call(BFV_MULTIPLY, &[&theirs, &theirs]).unwrap()[10], 1);
}

#[test]
fn files_of_another_set_up_are_refused() {
    let [ours, other] = [1, 2].map(|seed| Setup::with_modulus(65_537, seed));
    let text = ours.slots(&[3, 4, 5]);
    fails(other.decrypt(&text), "the secret key and the ciphertext belong to different keys");
    refused(&mut other.rig(), BFV_MULTIPLY, &[&text, &text], "wrong_key", "the key and a ciphertext");
    refused(&mut ours.rig(), BFV_ADD, &[&text, &other.slots(&[1])], "wrong_key", "different keys");
    let (context, exported) =
        (Context::standard(4096, 40_961).unwrap(), ours.context.export_ciphertext(&text).unwrap());
    fails(context.ciphertext(&exported), "this file has n = 4096, t = 65537");
    fails(context.secret_key(&ours.keys.secret), "the parameters differ");
    fails(context.public_key(&ours.keys.public), "the parameters differ");
    fails(context.import_key(&ours.keys.relinearisation), "the parameters differ");
}

#[test]
fn noise_gives_away_the_wrong_files_where_they_name_no_set_up() {
    let [ours, other] = [1, 2].map(|seed| Setup::with_modulus(65_537, seed).without_stamps());
    let bare = ours.encrypt_bare(&[3, -4, 5], Encoding::simd());
    assert!(describe(&bare).unwrap().is_none() && describe(&ours.keys.secret).unwrap().is_none());
    assert_eq!(ours.decrypt(&bare).unwrap()[..3], [3, 65_533, 5]);
    fails(other.decrypt(&bare), "too much noise");
    let text = ours.slots(&[3, -4, 5]);
    assert_eq!(ours.decrypt(&ours.rig().call(BFV_MULTIPLY, &[&text, &text]).unwrap()).unwrap()[..3], [9, 16, 25]);
    fails(ours.decrypt(&other.rig().call(BFV_MULTIPLY, &[&text, &text]).unwrap()), "too much noise");

    let short = ours.encrypt_bare(&[3], Encoding::poly());
    let rescaled = Setup { context: Context::standard(4096, 40_961).unwrap(), ..ours };
    fails(rescaled.decrypt(&bare), "too much noise");
    fails(rescaled.decrypt_as(&short, Some(Packing::Coefficients)), "another plaintext modulus");
}

/// Each sum doubles the noise, so this meets every size of it.
#[test]
fn noise_is_refused_before_it_spoils_a_value() {
    const T: i64 = 65_537;
    let setup = Setup::with_modulus(T as u64, 1);
    let (rig, mut value) = (&mut setup.rig(), 3);
    let mut text = setup.encrypt(&[value], Packing::Slots, Range::Modular).unwrap();
    for _ in 0..2 {
        (text, value) = (rig.call(BFV_MULTIPLY, &[&text, &text]).unwrap(), value * value);
    }
    let spare = setup.decrypt_as(&text, None).unwrap().spare_bits;
    for doublings in 1..spare + 4 {
        (text, value) = (rig.call(BFV_ADD, &[&text, &text]).unwrap(), 2 * value % T);
        match doublings < spare {
            true => assert_eq!(setup.decrypt(&text).unwrap()[..2], [value, 0]),
            false => fails(setup.decrypt(&text), "too much noise"),
        }
    }
}

#[test]
fn the_library_reads_our_files() {
    let setup = Setup::new(Context::for_results(4096, DEFAULT_RESULT_BOUND), 1);
    let library =
        &fhe_traits::Deserialize::try_deserialize(&setup.context.to_bytes()).map(std::sync::Arc::new).unwrap();
    let text = setup.context.export_ciphertext(&setup.slots(&[3, -5])).unwrap();
    assert!(describe(&text).unwrap().unwrap().contains(&("bound", "128".into())));
    let text = Ciphertext::from_bytes(&text, library).unwrap();
    let mut square = &text * &text;
    RelinearizationKey::from_bytes(&setup.keys.relinearisation, library).unwrap().relinearizes(&mut square).unwrap();
    let secret = SecretKey::from_bytes(&setup.keys.secret, library).unwrap();
    for (text, values) in [(&text, [3, -5]), (&square, [9, 25])] {
        assert_eq!(Vec::<i64>::try_decode(&secret.try_decrypt(text).unwrap(), Encoding::simd()).unwrap()[..2], values);
    }
}

#[test]
fn yashe_gives_integers_too() {
    let (rig, t) = (&mut Rig::new("zcu102"), yashe::plaintext_modulus_for(yashe::MAX_RESULT_BOUND).unwrap());
    let keys = yashe::generate(&YASHE_SETS[0], t, &mut rng(1)).unwrap();
    rig.load(&keys.evaluation).unwrap();
    let encrypt =
        |values: &[i64]| yashe::encrypt(&parse(&keys.public), values, Range::IntegerType, &mut rng(2)).unwrap();
    let (x, y) = (signed(31, 128, 1), signed(4096, 128, 2));
    let (a, b) = (encrypt(&x), encrypt(&y));
    let product = rig.call(YASHE_ROUNDED_MULTIPLY, &[&a, &b]).unwrap();
    let switched = rig.call(YASHE_SWITCH_KEY, &[&product]).unwrap();
    for text in [&product, &switched, &rig.call(YASHE_MULTIPLY, &[&a, &b]).unwrap()] {
        assert!(yashe::decrypt(&parse(&keys.secret), &parse(text)).unwrap().values == convolution(&x, &y));
    }
    refused(rig, YASHE_ADD, &[&product, &product], "overflow", "might wrap");
    for route in [YASHE_MULTIPLY, YASHE_ROUNDED_MULTIPLY] {
        refused(rig, route, &[&b, &b], "overflow", "could give 67108864");
    }
}
