use num_bigint::BigUint;
use scotopic_lattice_host::routes::MULTIPLY_POLYNOMIALS;
use scotopic_lattice_host::{parameters, polynomials};

use crate::oracle::{centred, products, reduced};
use crate::rig::{Rig, extremes, mixed, read, rng};

fn power(bits: usize) -> BigUint {
    BigUint::from(1u8) << bits
}

fn check(config: &str, degree: usize, q: &BigUint) {
    let (mut rig, label, rng) = (Rig::new(config), polynomials::label(degree, q).unwrap(), &mut rng(1));
    let [high, low] = extremes(label);
    for (a, b) in [(&mixed(label, rng), &mixed(label, rng)), (&high, &low)] {
        let expected = reduced(&products(&[(&centred(&read(a)[0], q), &centred(&read(b)[0], q))]), q);
        let product = rig.call(MULTIPLY_POLYNOMIALS, &[a, b]).unwrap();
        assert!(read(&product) == [expected], "{config}, {}", label.parameters);
    }
}

/// The bits are the most that each library takes at this degree, and one more.
#[test]
fn products_are_exact_at_the_edge_of_every_library() {
    for (config, edges) in [("zcu102", &[122, 250, 378][..]), ("zcu102-384", &[186, 378])] {
        for bits in edges.iter().flat_map(|&bits| [bits, bits + 1]).chain([128, 256, 257, 384, 385, 512]) {
            check(config, 1024, &(power(bits) - 1u8));
        }
    }
}

#[test]
fn the_modulus_may_be_tiny_or_even() {
    for q in [2u8.into(), 3u8.into(), 12289u16.into(), power(64), power(128), power(256), power(511)] {
        check("zcu102", 1024, &q);
    }
}

#[test]
fn every_degree_works_on_every_configuration() {
    let configs = ["small", "kv260", "zcu102-384", "zcu102"].into_iter().cycle();
    let degrees = std::iter::successors(Some(parameters::MIN_DEGREE), |degree| Some(2 * degree));
    for (config, degree) in configs.clone().zip(degrees.take_while(|&degree| degree <= parameters::MAX_DEGREE)) {
        check(config, degree, &(power(200) + 1u8));
    }
    configs.take(3).for_each(|config| check(config, 2048, &(power(512) - 1u8)));
    check("zcu102", parameters::MAX_DEGREE, &(power(512) - 1u8));
}

#[test]
fn text_is_a_row_a_column_or_an_array() {
    let label = polynomials::label(1024, &101u8.into()).unwrap();
    let texts = ["3,-1,16", "3; -1; 16;\n", "3.0\r\n-1\r\n16\r\n", "3 100 16", "[3,\n \"-1\", 16]"];
    for text in texts {
        let coefficients = read(&polynomials::from_text(text, label).unwrap()).remove(0);
        assert_eq!(coefficients[..4], [3u8, 100, 16, 0].map(BigUint::from), "{text:?}");
    }
    for (text, cause) in [
        ("1,2\n3,4", "2 rows of 2"),
        ("0 -101", "coefficient 1 is not below"),
        ("1\n1.5", "is not an integer"),
        ("1\n1.23457E+11", "rounded"),
        ("1,,2", "missing"),
        ("NaN\n1", "not a number"),
        ("1\n\"\"\n1", "missing"),
        ("[]", "no row"),
        (&("1,".repeat(1024) + "1"), "1024 values"),
    ] {
        let message = polynomials::from_text(text, label).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}
