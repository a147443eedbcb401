use scotopic_lattice::circuit::{Circuit, Gate, Input, RELINEARISATION, Wiring};
use scotopic_lattice::files::{File, Kind, Label};
use scotopic_lattice::parameters::{Parameters, YASHE_SETS};
use scotopic_lattice::routes;
use scotopic_protocol::SetupId;
use scotopic_protocol::admin::Operation;
use scotopic_testing::Direct;

use super::Case;
use crate::openapi;

/// A file whose coefficients are all zero.
fn zeros(kind: Kind, parameters: Parameters) -> Vec<u8> {
    let label = Label { kind, setup: SetupId::UNKNOWN, parameters };
    label.write(&vec![0; label.bytes()]).unwrap()
}

/// It computes x y - x, with this key for the product.
fn circuit(kind: Kind, key: &[u8]) -> Vec<u8> {
    let key = File::parse(key, Kind::of(key).unwrap()).unwrap();
    let inputs = ["x", "y"].map(|name| Input { name: name.into(), length: key.label.parameters.degree() }).into();
    let gates = vec![Gate::Multiply(0, 1), Gate::Subtract(2, 0)];
    let wiring = Wiring { label: Label { kind, ..key.label }, inputs, gates, plaintexts: Vec::new() };
    Circuit { wiring, plaintexts: Vec::new(), keys: vec![(RELINEARISATION, key)] }.to_bytes().unwrap()
}

pub fn cases() -> Vec<Case> {
    let (yashe, bfv) = (Parameters::yashe(&YASHE_SETS[0], 2).unwrap(), Parameters::bfv(4096, &[5, 7], 2).unwrap());
    let (yashe_key, bfv_key) = (zeros(Kind::YasheEvaluationKey, yashe), zeros(Kind::BfvRelinearisationKey, bfv));
    let (yashe_pair, bfv_pair) =
        (zeros(Kind::YasheCiphertext, yashe).repeat(2), zeros(Kind::BfvCiphertext, bfv).repeat(2));
    let cases = [
        (
            routes::MULTIPLY_POLYNOMIALS,
            None,
            zeros(Kind::Polynomial, Parameters::plain(1024, &[17]).unwrap()).repeat(2),
        ),
        (routes::YASHE_ADD, None, yashe_pair.clone()),
        (routes::YASHE_ROUNDED_MULTIPLY, None, yashe_pair.clone()),
        (routes::YASHE_SWITCH_KEY, Some(yashe_key.clone()), zeros(Kind::YasheProduct, yashe)),
        (routes::YASHE_EVALUATE, Some(circuit(Kind::YasheCircuit, &yashe_key)), yashe_pair.clone()),
        (routes::BFV_EVALUATE, Some(circuit(Kind::BfvCircuit, &bfv_key)), bfv_pair.clone()),
        (routes::YASHE_MULTIPLY, Some(yashe_key), yashe_pair),
        (routes::BFV_ADD, None, bfv_pair.clone()),
        (routes::BFV_MULTIPLY, Some(bfv_key), bfv_pair),
    ];
    cases.map(|(route, key, body)| Case { route, grant: Operation::Lattice, key, body }).into()
}

#[test]
fn only_yashe_needs_a_card_that_allows_insecure_schemes() {
    let mut appliance = Direct::strict();
    for case in cases() {
        let stored = case.key.as_ref().map(|key| appliance.call("PUT /v1/keys/k", key));
        for answer in stored.into_iter().chain([appliance.call(&case.request("k"), &case.body)]) {
            match case.route.starts_with("yashe/") {
                true => answer.refused(403, "insecure", ""),
                false => assert!(answer.status < 300, "{}", answer.text()),
            }
        }
    }
}

#[test]
fn wrong_operands_get_their_codes() {
    let (mut appliance, request) = (Direct::start(), "POST /v1/polynomials/multiply");
    let [file, other] = [17, 19].map(|q| zeros(Kind::Polynomial, Parameters::plain(1024, &[q]).unwrap()));
    let changed = |at: usize, byte| [&file[..at], &[byte], &file[at + 1..], &file].concat();
    for (body, status, code, cause) in [
        ([&file[..], &other].concat(), 422, "wrong_parameters", "q = 0x13"),
        (changed(144, 17), 422, "bad_value", "coefficient 0 of polynomial 0"),
        (changed(65, 128), 422, "bad_parameters", "the degree is 32768"),
        (vec![0; 11 << 20], 413, "body_too_large", "at most"),
    ] {
        let answer = appliance.call(request, &body);
        openapi::check(request, &body, &answer);
        answer.refused(status, code, cause);
    }
}

/// A reply that differs from one call to the next has random numbers in it, and cannot be compared.
#[test]
fn no_route_depends_on_what_a_public_batch_left_in_the_window() {
    let parameters = Parameters::yashe(&YASHE_SETS[1], 2).unwrap();
    let label = Label { kind: Kind::YasheCiphertext, setup: SetupId::UNKNOWN, parameters };
    let summands = label.write(&vec![0x55; label.bytes()]).unwrap().repeat(2);
    let (mut clean, mut littered, mut compared) = (Direct::start(), Direct::start(), 0);
    for (request, body) in super::cases().map(Case::with_its_key) {
        assert_eq!(littered.call("POST /v1/yashe/add", &summands).status, 200);
        let [expected, found] = [&mut clean, &mut littered].map(|appliance| appliance.call(&request, &body));
        let is_fixed = clean.call(&request, &body).body == expected.body;
        assert!(found.status == 200 && (!is_fixed || found.body == expected.body), "{request}");
        compared += usize::from(is_fixed);
    }
    assert!(compared >= cases().len() + 8, "{compared}");
}
