//! The routes of loaded packs. The accelerator's own tests try what a pack can do.

use scotopic_quadratic::routes::MAX_PACKS;
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::direct::{LARGE_CARD, provisioned};
use scotopic_testing::{Direct, rng};

const ATE: &[u8] = include_bytes!("../../../cli/tests/samples/v1/ate.pack");

#[test]
fn a_pack_outlasts_a_restart_and_never_stands_in_for_a_built_in_one() {
    let (card, pairs) = (provisioned(LARGE_CARD), oracle::random_pairs(Curve::PAPER, 1, &mut rng()).unwrap());
    let mut direct = Direct::unlocked(&card);
    let optimal = direct.call("POST /v1/pairings", &pairs).with(200)["results"].clone();
    direct.call("PUT /v1/packs/bn254-beuchat", ATE).with(201);

    let mut direct = Direct::unlocked(&card);
    assert_eq!(direct.call("POST /v1/pairings", &pairs).with(200)["results"], optimal);
    assert_ne!(direct.call("POST /v1/pairings?pack=bn254-beuchat", &pairs).with(200)["results"], optimal);
    direct.call("POST /v1/qf/decrypt?keys=k&pack=bn254-beuchat", b"").refused(400, "bad_parameter", "pack");
}

#[test]
fn each_mistake_with_a_pack_is_named() {
    let (mut direct, other) =
        (Direct::start(), oracle::random_pairs("gofe-bn256".parse().unwrap(), 1, &mut rng()).unwrap());
    (0..MAX_PACKS - 1).for_each(|number| _ = direct.call(&format!("PUT /v1/packs/p{number}"), ATE).with(201));
    direct.call("PUT /v1/packs/cut", &ATE[..999]).refused(422, "bad_pack", "damaged");
    direct.call("PUT /v1/packs/own", scotopic_packs::BUILT_IN[0]).refused(422, "bad_pack", "only a pack for pairings");
    direct.call("POST /v1/pairings?pack=p0", &other).refused(
        422,
        "wrong_curve",
        "the pack is for the curve bn254-beuchat",
    );
    direct.call("POST /v1/pairings/check?pack=cut", &other).refused(404, "unknown_pack", "cut");
    direct.call("PUT /v1/packs/last", ATE).with(201);
    direct.call("PUT /v1/packs/more", ATE).refused(507, "too_many_packs", "at most 16");
    direct.call("PUT /v1/packs/last", ATE).with(200);
}
