use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use scotopic_lattice_host::parameters::{YASHE_SETS, YasheSet};
use scotopic_lattice_host::routes::{YASHE_ADD, YASHE_MULTIPLY, YASHE_ROUNDED_MULTIPLY, YASHE_SWITCH_KEY};
use scotopic_lattice_host::{Error, Kind, Label, Parameters, Range, polynomials, yashe};
use scotopic_protocol::SetupId;

use crate::oracle::{Polynomial, centred, products, reduced, rounded, sum, switched};
use crate::rig::{Rig, extremes, filled, mixed, parse, read, rng, values};

const T: u64 = 1024;

/// Those in (-w/2, w/2] of the coefficient, or of the coefficient less q if it has too few.
fn digits(coefficients: &[BigUint], set: &YasheSet, q: &BigUint) -> Vec<Polynomial> {
    let w = BigInt::from(1u8) << set.digit_bits;
    let expand = |mut rest: BigInt| {
        let digits = Vec::from_iter((0..set.digits).map(|_| {
            let low = rest.mod_floor(&w);
            let digit = if &low * 2u8 > w { low - &w } else { low };
            rest = (&rest - &digit) / &w;
            digit
        }));
        (rest == BigInt::ZERO).then_some(digits)
    };
    let (q, largest) = (BigInt::from(q.clone()), |c: BigInt, q: &BigInt| expand(&c - q).or_else(|| expand(c)).unwrap());
    let all = Vec::from_iter(coefficients.iter().map(|c| largest(c.clone().into(), &q)));
    (0..set.digits).map(|digit| all.iter().map(|digits| digits[digit].clone()).collect()).collect()
}

/// Each operation on operands that need not decrypt, with a key that is random or has the largest pieces.
fn check(config: &str, set: &'static YasheSet, t: u64, extreme: bool) {
    let parameters = Parameters::yashe(set, t).unwrap();
    let (label, q) = (|kind| Label { kind, setup: SetupId::UNKNOWN, parameters }, &polynomials::modulus(&parameters));
    let (mut rig, rng, text) = (Rig::new(config), &mut rng(2), label(Kind::YasheCiphertext));
    let (key, [a, b]) = match extreme {
        true => (filled(label(Kind::YasheEvaluationKey), |q| q - 2u8), extremes(text)),
        false => (mixed(label(Kind::YasheEvaluationKey), rng), [mixed(text, rng), mixed(text, rng)]),
    };
    rig.load(&key).unwrap();
    let (key, x, y) = (read(&key), &read(&a)[0], &read(&b)[0]);
    assert!(read(&rig.call(YASHE_ADD, &[&a, &b]).unwrap()) == [sum(x, y, q)]);

    let product = rig.call(YASHE_ROUNDED_MULTIPLY, &[&a, &b]).unwrap();
    let expected = rounded(&products(&[(&centred(x, q), &centred(y, q))]), t, q);
    assert!(read(&product)[0] == expected);
    if extreme {
        // Every digit is w/2, or as near as q allows.
        let top =
            (0..set.digits).map(|digit| BigUint::from(1u8) << ((digit + 1) * set.digit_bits - 1)).sum::<BigUint>();
        let product = filled(label(Kind::YasheProduct), |q| &top - ((BigUint::from(1u8) << q.bits()) - q));
        let expected = switched(&digits(&read(&product)[0], set, q), &key, q);
        assert!(read(&rig.call(YASHE_SWITCH_KEY, &[&product]).unwrap()) == [expected]);
    } else {
        let whole = rig.call(YASHE_MULTIPLY, &[&a, &b]).unwrap();
        assert!(read(&whole) == [switched(&digits(&expected, set, q), &key, q)]);
        assert!(rig.call(YASHE_SWITCH_KEY, &[&product]).unwrap() == whole);
    }
}

#[test]
fn set_one_follows_the_definitions_on_every_configuration() {
    for (config, t) in [("zcu102", T), ("zcu102-384", 1 << 20), ("kv260", 2), ("small", 999_983)] {
        [false, true].into_iter().for_each(|extreme| check(config, &YASHE_SETS[0], t, extreme));
    }
}

#[test]
fn set_two_follows_the_definitions() {
    check("zcu102", &YASHE_SETS[1], T, false);
    check("zcu102", &YASHE_SETS[1], 1 << 20, true);
    check("zcu102-384", &YASHE_SETS[1], T, false);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_set_two_follows_the_definitions_on_the_other_configurations() {
    check("zcu102-384", &YASHE_SETS[1], 1 << 20, true);
    check("kv260", &YASHE_SETS[1], T, false);
    check("small", &YASHE_SETS[1], 2, false);
}

fn plain_product(a: &[u64], b: &[u64]) -> Vec<u64> {
    let [a, b] = [a, b].map(|values| Vec::from_iter(values.iter().map(|&value| BigInt::from(value))));
    reduced(&products(&[(&a, &b)]), &T.into()).iter().map(|value| value.try_into().unwrap()).collect()
}

/// Both operands of each level come from the level before, as in a full tree.
#[test]
fn set_two_decrypts_after_nine_levels() {
    let (mut rig, rng, set) = (Rig::new("zcu102"), &mut rng(3), &YASHE_SETS[1]);
    let keys = yashe::generate(set, T, rng).unwrap();
    rig.load(&keys.evaluation).unwrap();
    let message = values(set.degree, T, rng);
    let mut text = yashe::encrypt(&parse(&keys.public), &message, Range::Modular, rng).unwrap();
    let mut plain = Vec::from_iter(message.into_iter().map(|value| value as u64));
    for level in 1..=9 {
        // Squares alone would soon leave few coefficients that are odd.
        let addend = values(set.degree, T, rng);
        let other = rig
            .call(YASHE_ADD, &[&text, &yashe::encrypt(&parse(&keys.public), &addend, Range::Modular, rng).unwrap()])
            .unwrap();
        let sum = Vec::from_iter(plain.iter().zip(addend).map(|(a, b)| (a + b as u64) % T));
        (text, plain) = (rig.call(YASHE_MULTIPLY, &[&text, &other]).unwrap(), plain_product(&plain, &sum));
        let decrypted = yashe::decrypt(&parse(&keys.secret), &parse(&text)).unwrap();
        assert!(decrypted.residues() == plain, "level {level}");
        println!("level {level}: {} cycles, {} spare bits", rig.cycles, decrypted.spare_bits);
    }
    assert!(plain.iter().filter(|&&value| value % 2 == 1).count() > set.degree / 4);
}

#[test]
fn set_one_decrypts_sums_and_one_level_and_then_says_that_it_cannot() {
    let (mut rig, rng, set) = (Rig::new("zcu102"), &mut rng(4), &YASHE_SETS[0]);
    let keys = yashe::generate(set, T, rng).unwrap();
    rig.load(&keys.evaluation).unwrap();
    let [a, b] = [&[3, -1][..], &[5, 0, 7]]
        .map(|values| yashe::encrypt(&parse(&keys.public), values, Range::Modular, rng).unwrap());
    let decrypt =
        |text: &[u8]| yashe::decrypt(&parse(&keys.secret), &parse(text)).map(|plain| plain.values[..5].to_vec());
    assert_eq!(decrypt(&rig.call(YASHE_ADD, &[&a, &b]).unwrap()).unwrap(), [8, 1023, 7, 0, 0]);
    let product = rig.call(YASHE_ROUNDED_MULTIPLY, &[&a, &b]).unwrap();
    assert_eq!(decrypt(&product).unwrap(), [15, 1019, 21, 1017, 0]);
    let twice = rig.call(YASHE_ADD, &[&product, &product]).unwrap();
    let mut text = rig.call(YASHE_SWITCH_KEY, &[&twice]).unwrap();
    assert_eq!(decrypt(&text).unwrap(), [30, 1014, 42, 1010, 0]);
    for _ in 0..2 {
        text = rig.call(YASHE_MULTIPLY, &[&text, &text]).unwrap();
    }
    assert!(matches!(decrypt(&text), Err(Error::Noise)));
}

#[test]
fn errors_have_the_width_of_the_paper() {
    // With h = 0 and no message, a ciphertext is its error.
    let parameters = Parameters::yashe(&YASHE_SETS[0], T).unwrap();
    let key = filled(Label { kind: Kind::YashePublicKey, setup: SetupId::UNKNOWN, parameters }, |_| BigUint::ZERO);
    let text = yashe::encrypt(&parse(&key), &[], Range::Modular, &mut rng(5)).unwrap();
    let squares = centred(&read(&text)[0], &polynomials::modulus(&parameters)).into_iter().map(|error| error.pow(2));
    let variance = f64::from(u32::try_from(squares.sum::<BigInt>()).unwrap()) / 4096.0;
    assert!((variance / (64.0 / std::f64::consts::TAU) - 1.0).abs() < 0.1, "{variance}");
}
