use scotopic_quadratic::Error;
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, MIN_FINGERPRINT_BITS};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, MasterKey};

use crate::{Rig, accelerator, decrypt, rng};

const CURVE: &str = "bn254-beuchat";

/// Decrypts these values, each under its bound.
fn find(accelerator: &Rig, cases: &[(i64, u64)]) -> Result<Vec<i64>, Error> {
    let master = MasterKey::generate_with(Curve::PAPER, 1, Bounds { x: 1, y: 1 }, &mut rng(1)).unwrap();
    let text = master.public_key().encrypt_with(&[1], &[1], &mut rng(2)).unwrap();
    let key = |&(value, bound)| master.variable_time_key(&Function::diagonal(&[value]).unwrap(), Some(bound)).unwrap();
    decrypt(accelerator, &Vec::from_iter(cases.iter().map(key)), &text)
}

/// Values on either side of the edges of a step, a window and a round, for a table of 2^10.
fn edges() -> Vec<i64> {
    let steps = [0, 1, 31, 32, 94, 95, 283, 284, 511];
    let values = steps.into_iter().flat_map(|step| [-1023, 0, 1023].map(|j| step * 2047 + j));
    values.chain([1 << 20]).flat_map(|value| [value, -value]).collect()
}

#[test]
fn a_result_is_found_up_to_its_bound_and_no_further() {
    let accelerator = accelerator("kv260");
    accelerator.build_table(CURVE, 10, MAX_FINGERPRINT_BITS).unwrap();
    let cases: Vec<_> = edges().into_iter().map(|value| (value, value.unsigned_abs())).collect();
    assert_eq!(find(&accelerator, &cases), Ok(edges()));
    for (value, bound) in cases.into_iter().filter(|&(_, bound)| bound > 0).step_by(3) {
        let refusal = Error::NotFound { key: 2, bound: bound - 1 };
        assert_eq!(find(&accelerator, &[(0, 0), (value, bound - 1)]), Err(refusal));
    }
}

#[test]
fn collisions_cost_time_but_change_no_answer() {
    let cases = [0, 1, -1, 300, -40_000, 65_536].map(|value| (value, 1 << 16));
    let [exact, colliding] = [MAX_FINGERPRINT_BITS, MIN_FINGERPRINT_BITS].map(|bits| {
        let accelerator = accelerator("kv260");
        accelerator.build_table(CURVE, 8, bits).unwrap();
        let before = accelerator.counts();
        assert_eq!(find(&accelerator, &cases), Ok(cases.map(|(value, _)| value).to_vec()));
        assert_eq!(find(&accelerator, &[(20_001, 20_000)]), Err(Error::NotFound { key: 1, bound: 20_000 }));
        (accelerator.counts() - before).fabric_cycles
    });
    assert!(2 * colliding > 3 * exact, "{colliding} cycles against {exact}: nothing collided");
}

#[test]
fn a_search_ends_at_the_tables_reach_and_says_what_it_needs() {
    let accelerator = accelerator("small");
    assert_eq!(find(&accelerator, &[(1, 1)]), Err(Error::NoTable(CURVE.into())));
    accelerator.build_table(CURVE, 8, MAX_FINGERPRINT_BITS).unwrap();
    assert_eq!(find(&accelerator, &[(-65_536, 1 << 54)]), Ok(vec![-65_536]));
    let refusal = Error::TableTooSmall { key: 1, reach: 65_536, bits: 8, needed: 11 };
    assert_eq!(find(&accelerator, &[(65_537, (1 << 20) + 1)]), Err(refusal));
}

#[test]
fn an_automatic_table_grows_but_never_replaces_a_chosen_one() {
    let accelerator = accelerator("small");
    let cover = |accelerator: &Rig, bound| {
        accelerator.cover(CURVE, bound).unwrap();
        accelerator.table_bits()
    };
    assert_eq!([1, 1 << 26, 5].map(|bound| cover(&accelerator, bound)), [[12], [13], [13]]);
    accelerator.build_table(CURVE, 9, MAX_FINGERPRINT_BITS).unwrap();
    assert_eq!(cover(&accelerator, 1 << 26), [9]);
    accelerator.run(async |cores| scotopic_quadratic::remove_table(cores, CURVE).await).unwrap();
    assert_eq!(cover(&accelerator, 1), [12]);
}
