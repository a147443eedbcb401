use scotopic_protocol::{Pair, PairsView};
use scotopic_quadratic::{Error, PointFault, PointName};
use scotopic_schemes::{Curve, oracle};

use crate::{accelerator, filled, rng, serving};

#[test]
fn pairings_match_arkworks_in_batches_of_any_size() {
    for curve in Curve::all() {
        let accelerator = accelerator(serving(curve, "small"));
        // Two cores take 32 pairs each at most, so the last count needs a second batch.
        for count in [1, 3, 67] {
            let file = oracle::random_pairs(curve, count, &mut rng(count as u64)).unwrap();
            let results = accelerator.pairings(None, &PairsView::parse(&file).unwrap()).unwrap();
            assert!(results == oracle::pairings(&file).unwrap().concat(), "{curve}, {count} pairs");
        }
    }
}

#[test]
fn the_wide_build_gives_the_narrow_curves_pairings_in_their_own_size() {
    let accelerator = accelerator("kv260-384");
    for curve in Curve::all() {
        let file = oracle::random_pairs(curve, 4, &mut rng(1)).unwrap();
        let results = accelerator.pairings(None, &PairsView::parse(&file).unwrap()).unwrap();
        assert!(results == oracle::pairings(&file).unwrap().concat(), "{curve}");
    }
}

#[test]
fn a_bad_point_is_named_even_opposite_infinity() {
    for curve in Curve::all() {
        let accelerator = accelerator(serving(curve, "small"));
        let file = oracle::random_pairs(curve, 1, &mut rng(1)).unwrap();
        let view = PairsView::parse(&file).unwrap();
        let good = view.pairs().next().unwrap();
        let flip = |point: &[u8]| [&[point[0] ^ 1], &point[1..]].concat();
        let ((g1_infinity, g2_infinity), outside) = (filled(curve, 0), oracle::outside_subgroup(curve));
        let run = |g1: &[u8], g2: &[u8]| {
            let file = PairsView::write(view.header(), &[good, Pair { g1, g2 }]).unwrap();
            let results = accelerator.pairings(None, &PairsView::parse(&file).unwrap())?;
            assert!(results == oracle::pairings(&file).unwrap().concat());
            Ok(())
        };
        let refusal = |point, fault| Err(Error::Point { point, fault });
        for (g1, g2) in [(good.g1, good.g2), (&g1_infinity, &g2_infinity)] {
            if let Some(outside) = oracle::outside_g1(curve) {
                assert_eq!(run(&outside, g2), refusal(PointName::PairG1(1), PointFault::OutsideSubgroup));
            }
            assert_eq!(run(&flip(good.g1), g2), refusal(PointName::PairG1(1), PointFault::OffCurve));
            assert_eq!(run(&filled(curve, 0xff).0, g2), refusal(PointName::PairG1(1), PointFault::NotCanonical));
            assert_eq!(run(g1, &flip(good.g2)), refusal(PointName::PairG2(1), PointFault::OffCurve));
            assert_eq!(run(g1, &outside), refusal(PointName::PairG2(1), PointFault::OutsideSubgroup));
            assert_eq!(run(g1, good.g2), Ok(()));
            assert_eq!(run(good.g1, g2), Ok(()));
        }
    }
}

#[test]
fn the_self_test_passes_on_the_answers_that_arkworks_gives() {
    for pack in scotopic_packs::all() {
        let bytes = |limbs: &[u64]| Vec::from_iter(limbs.iter().flat_map(|limb| limb.to_le_bytes()));
        let header = pack.curve.parse::<Curve>().unwrap().header(scotopic_protocol::SetupId::UNKNOWN);
        let file = PairsView::write(header, &[Pair { g1: &bytes(&pack.g1), g2: &bytes(&pack.g2) }]).unwrap();
        assert!(oracle::pairings(&file).unwrap()[0].starts_with(&bytes(&pack.known_answer.unwrap())));
    }
    assert_eq!(["kv260", "zcu102-384"].map(|config| accelerator(config).self_test()), [Ok(()), Ok(())]);
}

#[test]
fn a_product_is_one_only_when_its_pairings_cancel() {
    for curve in Curve::all() {
        let accelerator = accelerator(serving(curve, "kv260"));
        let file = oracle::random_pairs(curve, 70, &mut rng(1)).unwrap();
        let (view, outside) = (PairsView::parse(&file).unwrap(), oracle::outside_subgroup(curve));
        let pairs: Vec<_> = view.pairs().collect();
        let negated: Vec<_> = pairs.iter().map(|pair| oracle::negate_g1(curve, pair.g1).unwrap()).collect();
        let inverses: Vec<_> = pairs.iter().zip(&negated).map(|(pair, g1)| Pair { g1, g2: pair.g2 }).collect();
        let check = |parts: &[&[Pair]]| {
            accelerator.check_product(
                None,
                &PairsView::parse(&PairsView::write(view.header(), &parts.concat()).unwrap()).unwrap(),
            )
        };
        let ((infinity, _), (off_curve, _)) = (filled(curve, 0), filled(curve, 1));
        let nothing = [Pair { g1: &infinity, ..pairs[0] }];
        assert_eq!([check(&[&nothing]), check(&[&pairs[..1]])], [Ok(true), Ok(false)]);
        assert_eq!(check(&[&pairs[..1], &nothing, &inverses[..1]]), Ok(true));
        assert_eq!(check(&[&pairs[..2], &inverses[..1]]), Ok(false));
        if curve == Curve::PAPER {
            assert_eq!([check(&[&pairs, &inverses]), check(&[&pairs, &inverses[..69]])], [Ok(true), Ok(false)]);
        }
        let fault = |point, fault| Err(Error::Point { point, fault });
        let bad = [Pair { g2: &outside, ..nothing[0] }, Pair { g1: &off_curve, ..pairs[0] }];
        assert_eq!(check(&[&nothing, &bad[..1]]), fault(PointName::PairG2(1), PointFault::OutsideSubgroup));
        assert_eq!(check(&[&pairs[..2], &bad[1..]]), fault(PointName::PairG1(2), PointFault::OffCurve));
    }
}
