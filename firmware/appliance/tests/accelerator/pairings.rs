use scotopic_appliance::{Error, PointFault, PointName};
use scotopic_protocol::{Pair, PairsView};
use scotopic_schemes::{Curve, oracle};

use crate::{accelerator, rng};

#[test]
fn pairings_match_arkworks_in_batches_of_any_size() {
    let mut accelerator = accelerator("small");
    for curve in Curve::all() {
        // Two cores take 32 pairs each at most, so the last count needs a second batch.
        for count in [1, 3, 67] {
            let file = oracle::random_pairs(curve, count, &mut rng(count as u64)).unwrap();
            let results = accelerator.pairings(&PairsView::parse(&file).unwrap()).unwrap();
            assert!(results == oracle::pairings(&file).unwrap().concat(), "{curve}, {count} pairs");
        }
    }
}

#[test]
fn a_bad_point_is_named_even_opposite_infinity() {
    let mut accelerator = accelerator("small");
    for curve in Curve::all() {
        let file = oracle::random_pairs(curve, 1, &mut rng(1)).unwrap();
        let view = PairsView::parse(&file).unwrap();
        let good = view.pairs().next().unwrap();
        let flip = |point: &[u8]| [&[point[0] ^ 1], &point[1..]].concat();
        let (g1_infinity, g2_infinity, outside) = (&[0; 64], &[0; 128], oracle::outside_subgroup(curve));
        let mut run = |g1: &[u8], g2: &[u8]| {
            let file = PairsView::write(view.header(), &[good, Pair { g1, g2 }]).unwrap();
            let results = accelerator.pairings(&PairsView::parse(&file).unwrap())?;
            assert!(results == oracle::pairings(&file).unwrap().concat());
            Ok(())
        };
        let refusal = |point, fault| Err(Error::Point { point, fault });
        for (g1, g2) in [(good.g1, good.g2), (g1_infinity, g2_infinity)] {
            assert_eq!(run(&flip(good.g1), g2), refusal(PointName::PairG1(1), PointFault::OffCurve));
            assert_eq!(run(&[0xff; 64], g2), refusal(PointName::PairG1(1), PointFault::NotCanonical));
            assert_eq!(run(g1, &flip(good.g2)), refusal(PointName::PairG2(1), PointFault::OffCurve));
            assert_eq!(run(g1, &outside), refusal(PointName::PairG2(1), PointFault::OutsideSubgroup));
            assert_eq!(run(g1, good.g2), Ok(()));
            assert_eq!(run(good.g1, g2), Ok(()));
        }
    }
}

#[test]
fn the_self_test_passes_on_the_answers_that_arkworks_gives() {
    for pack in scotopic_packs::BUILT_IN.iter().map(|bytes| scotopic_check::Pack::from_bytes(bytes).unwrap()) {
        let bytes =
            |words: &[scotopic_isa::Word]| Vec::from_iter(words.iter().flatten().flat_map(|limb| limb.to_le_bytes()));
        let header = pack.curve.parse::<Curve>().unwrap().header(scotopic_protocol::SetupId::UNKNOWN);
        let file = PairsView::write(header, &[Pair { g1: &bytes(&pack.g1), g2: &bytes(&pack.g2) }]).unwrap();
        assert!(oracle::pairings(&file).unwrap()[0].starts_with(&bytes(&[pack.known_answer.unwrap()])));
    }
    assert_eq!(accelerator("kv260").self_test(), Ok(()));
}
