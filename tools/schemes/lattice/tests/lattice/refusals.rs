use fhe::bfv::RelinearizationKey;
use fhe_rand::SeedableRng;
use fhe_traits::{DeserializeParametrized, Serialize};
use num_bigint::BigUint;
use scotopic_lattice_host::bfv::Context;
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::*;
use scotopic_lattice_host::{Kind, Label, Packing, Parameters, Range, polynomials, yashe};
use scotopic_protocol::SetupId;
use scotopic_simulated::Simulated;

use crate::rig::{Rig, filled, parse, rng};

/// Where a file has its degree, its modulus and its coefficients.
const DEGREE: usize = 64;
const MODULUS: usize = DEGREE + 16;
const COEFFICIENTS: usize = MODULUS + 64;

fn zeros(kind: Kind, setup: u8, parameters: Parameters) -> Vec<u8> {
    filled(Label { kind, setup: SetupId([setup; 16]), parameters }, |_| BigUint::ZERO)
}

pub fn changed(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

#[track_caller]
pub fn refused(rig: &mut Rig, route: &str, files: &[&[u8]], code: &str, cause: &str) {
    let error = rig.call(route, files).unwrap_err();
    assert!(error.code == code && error.message.contains(cause), "{error:?}");
    assert_eq!(rig.cycles, 0);
}

#[track_caller]
pub fn fails<T>(result: Result<T, impl ToString>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn operands_must_match_each_other_and_the_key() {
    let (rig, [one, two]) =
        (&mut Rig::new("zcu102"), [0, 1].map(|set| Parameters::yashe(&YASHE_SETS[set], 1024).unwrap()));
    let text = |setup, parameters| zeros(Kind::YasheCiphertext, setup, parameters);
    let (ours, other_t) = (text(1, one), text(1, Parameters::yashe(&YASHE_SETS[0], 32).unwrap()));
    rig.load(&zeros(Kind::YasheEvaluationKey, 1, one)).unwrap();
    refused(rig, YASHE_ADD, &[&ours, &text(1, two)], "wrong_parameters", "but the second has Set II");
    refused(rig, YASHE_ROUNDED_MULTIPLY, &[&ours, &text(2, one)], "wrong_key", "different keys");
    refused(rig, YASHE_MULTIPLY, &[&other_t, &other_t], "wrong_parameters", "a ciphertext has Set I with t = 32");
    refused(rig, YASHE_MULTIPLY, &[&text(0, one), &text(2, one)], "wrong_key", "the key and a ciphertext");
    refused(rig, YASHE_SWITCH_KEY, &[&zeros(Kind::YasheProduct, 2, one)], "wrong_key", "the key and the product");
    refused(rig, YASHE_SWITCH_KEY, &[&ours], "malformed", "expected a yashe-product file");
    refused(rig, YASHE_ADD, &[&zeros(Kind::YasheProduct, 1, one), &ours], "malformed", "expected a yashe-product file");
    refused(rig, YASHE_ADD, &[&ours], "malformed", "two operands");
    refused(rig, YASHE_ADD, &[&ours, &ours, &ours], "malformed", "unexpected bytes");

    let [small, large] = [4096, 8192].map(|degree| Context::standard(degree, 257).unwrap().parameters);
    let [a, b] = [small, large].map(|parameters| zeros(Kind::BfvCiphertext, 0, parameters));
    refused(rig, BFV_MULTIPLY, &[&a, &a], "wrong_key", "another kind of key");
    rig.load(&zeros(Kind::BfvRelinearisationKey, 0, small)).unwrap();
    refused(rig, BFV_ADD, &[&a, &b], "wrong_parameters", "the second has n = 8192");
    refused(rig, BFV_MULTIPLY, &[&b, &b], "wrong_parameters", "the key has n = 4096");

    let [a, b] = [17, 19].map(|q| zeros(Kind::Polynomial, 0, Parameters::plain(1024, &[q]).unwrap()));
    refused(rig, MULTIPLY_POLYNOMIALS, &[&a, &b], "wrong_parameters", "q = 0x13");
}

#[test]
fn a_coefficient_must_be_below_the_modulus() {
    let (rig, parameters) = (&mut Rig::new("zcu102"), Parameters::yashe(&YASHE_SETS[1], 2).unwrap());
    let (text, q) = (zeros(Kind::YasheCiphertext, 0, parameters), polynomials::modulus(&parameters));
    for excess in [q.to_bytes_le(), vec![u8::MAX; 64]] {
        let bad = changed(&text, text.len() - 64, &excess);
        refused(rig, YASHE_ADD, &[&text, &bad], "bad_value", "coefficient 16383 of polynomial 0 is not below");
    }
    let key = zeros(Kind::BfvRelinearisationKey, 0, Parameters::bfv(4096, &[5, 7], 2).unwrap());
    fails(rig.load(&changed(&key, COEFFICIENTS + 16 * 4097, &[35])), "coefficient 1 of polynomial 1 is not below");
    fails(polynomials::write(polynomials::label(1024, &5u8.into()).unwrap(), &[vec![q; 1024]]), "not below");
}

#[test]
fn parameters_have_limits() {
    let (rig, file) = (&mut Rig::new("small"), zeros(Kind::Polynomial, 0, Parameters::plain(1024, &[3]).unwrap()));
    for (degree, code, cause) in [
        (32768u32, "bad_parameters", "1024 to 16384"),
        (1000, "bad_parameters", "power of two"),
        (2048, "malformed", "length"),
    ] {
        refused(rig, MULTIPLY_POLYNOMIALS, &[&changed(&file, DEGREE, &degree.to_le_bytes()), &file], code, cause);
    }
    refused(rig, MULTIPLY_POLYNOMIALS, &[&changed(&file, MODULUS, &[1]), &file], "bad_parameters", "at least 2");
    let text = zeros(Kind::YasheCiphertext, 0, Parameters::yashe(&YASHE_SETS[0], 2).unwrap());
    refused(rig, YASHE_ADD, &[&changed(&text, MODULUS, &[3]), &text], "bad_parameters", "Set I or II");
    fails(polynomials::label(1024, &(BigUint::from(1u8) << 512)), "below 2^512");
    fails(Parameters::yashe(&YASHE_SETS[0], (1 << 20) + 1), "from 2 to 1048576");
    fails(Parameters::bfv(4096, &[(1 << 55) - 1; 2], 2), "q has 110 bits; at degree 4096, 128-bit security allows 109");
    fails(Parameters::bfv(8192, &[(1 << 55) - 1; 4], 2), "allows 218");
    fails(Parameters::bfv(16384, &[5, 7], 2), "not 4096 or 8192");
    fails(Parameters::bfv(4096, &[5, 7], 5), "below each modulus");
    for factors in [&[5][..], &[5, 8], &[5, 0, 7], &[3; 9]] {
        fails(Parameters::bfv(4096, factors, 2), "2 to 8 odd moduli");
    }
    fails(Context::new(Parameters::bfv(4096, &[9, 15], 3).unwrap()), "the fhe crate refuses");
}

#[test]
fn the_host_checks_values_and_keys() {
    let [keys, others] = [1, 2].map(|seed| yashe::generate(&YASHE_SETS[0], 1024, &mut rng(seed)).unwrap());
    let encrypt = |values: &[i64]| yashe::encrypt(&parse(&keys.public), values, Range::Modular, &mut rng(3));
    fails(encrypt(&[0; 4097]), "a ciphertext holds 4096");
    fails(encrypt(&[1023, -1024]), "value 1 is not below the plaintext modulus 1024");
    fails(yashe::decrypt(&parse(&others.secret), &parse(&encrypt(&[1]).unwrap())), "different keys");
}

#[test]
fn the_librarys_files_are_checked_before_it_reads_them() {
    let [context, large] = [4096, 8192].map(|degree| Context::standard(degree, 65_537).unwrap());
    let keys = context.generate(&mut rng(1)).unwrap();
    let public = context.public_key(&keys.public).unwrap();
    let stamped = context.encrypt(&public, &[1], Packing::Slots, Range::Modular, &mut rng(2)).unwrap();
    fails(context.secret_key(&stamped), "not a secret key: this is a bfv-ciphertext file");
    fails(context.import_ciphertext(&changed(&stamped, 4, b"?")), "its set-up is damaged");
    // Without our field, as the library writes them.
    let text = context.ciphertext(&stamped).unwrap().library.to_bytes();
    let relinearisation = RelinearizationKey::from_bytes(&keys.relinearisation, &context.library).unwrap().to_bytes();
    fails(large.import_ciphertext(&text), "its degree is 4096, not 8192");
    fails(large.import_key(&relinearisation), "each of 5 moduli");
    fails(large.export_ciphertext(&context.import_ciphertext(&text).unwrap()), "the parameters differ");
    fails(context.import_ciphertext(&text[..1000]), "not that Protocol Buffers message");
    fails(context.import_ciphertext(&changed(&text, 100, &[u8::MAX; 16])), "is not below the modulus");
    fails(context.import_ciphertext(&relinearisation), "not a ciphertext");
    fails(context.import_key(&text), "not a relinearisation key");
    fails(context.secret_key(&public.library.to_bytes()), "not a secret key");
    let fewer = Context::new(Parameters::bfv(4096, &context.parameters.factors()[..2], 65_537).unwrap()).unwrap();
    fails(fewer.import_ciphertext(&text), "other moduli");

    let mut text = context.ciphertext(&text).unwrap().library;
    fails(context.import_ciphertext(&(&text * &text).to_bytes()), "it has 3 polynomials");
    text.switch_down().unwrap();
    fails(context.import_ciphertext(&text.to_bytes()), "only level 0");
    let (secret, random) = (context.secret_key(&keys.secret).unwrap(), &mut fhe_rand::rngs::StdRng::seed_from_u64(1));
    fails(
        context.import_key(&RelinearizationKey::new_leveled(&secret.library, 1, 0, random).unwrap().to_bytes()),
        "only level 0",
    );
}

/// Only the window keeps public data: bare polynomials may be secret.
#[test]
fn a_product_of_polynomials_leaves_nothing_in_the_window() {
    let (mut rig, label) = (Rig::new("small"), polynomials::label(1024, &17u8.into()).unwrap());
    let ones = filled(label, |_| 1u8.into());
    rig.call(MULTIPLY_POLYNOMIALS, &[&ones, &ones]).unwrap();
    let window = rig.fabric.inspect(|fabric: &mut Simulated| fabric.machine().window()[..1 << 16].to_vec()).unwrap();
    assert!(window.iter().all(|&beat| beat == [0; 2]));
}
