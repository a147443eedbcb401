//! Files survive a round trip, and damaged ones are refused without a panic.

use scotopic_protocol::limits::{MAX_DIMENSION, MAX_ENTRIES, MAX_RESULT_BOUND};
use scotopic_protocol::*;

const SECRET: Policy = Policy { result_bound: 99, weight_bound: Some(7), constant_time: true };

fn header(element_bytes: usize) -> Header<'static> {
    Header { curve: "some-curve", element_bytes, setup: SetupId([7; 16]) }
}

fn ciphertext(header: Header<'_>, n: usize) -> Result<Vec<u8>, Error> {
    let [gamma, a0, a1] = [1, 2, 3].map(|fill| vec![fill; header.g1_bytes()]);
    let [b0, b1] = [4, 5].map(|fill| vec![fill; header.g2_bytes()]);
    CiphertextView::write(header, &gamma, &vec![Coordinate { a: [&a0, &a1], b: [&b0, &b1] }; n])
}

fn key(function: Function<'_>) -> Result<Vec<u8>, Error> {
    KeyView::write(header(32), Policy::bounded(99), &[6; 128], function)
}

fn entry(row: u16, column: u16, weight: i32) -> Entry {
    Entry { row, column, weight }
}

/// One file of each kind and form that the appliance reads.
fn files() -> [Vec<u8>; 5] {
    [
        ciphertext(header(32), 2),
        key(Function::Diagonal(&[3, 0, -4])),
        key(Function::Entries { n: 3, entries: &[entry(2, 0, 1), entry(0, 1, i32::MIN), entry(1, 1, 5)] }),
        KeyView::write(header(32), SECRET, &[6; 128], Function::Dense { n: 2, weights: &[0, 7, -7, 1] }),
        PairsView::write(header(32), &[Pair { g1: &[1; 64], g2: &[2; 128] }]),
    ]
    .map(Result::unwrap)
}

/// Parses a file, and writes it again from what its view gives.
fn rewrite(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    match file::peek(bytes)?.0 {
        Kind::Ciphertext => {
            let view = CiphertextView::parse(bytes)?;
            CiphertextView::write(view.header(), view.g1_gamma(), &view.coordinates().collect::<Vec<_>>())
        }
        Kind::Pairs => {
            let view = PairsView::parse(bytes)?;
            PairsView::write(view.header(), &view.pairs().collect::<Vec<_>>())
        }
        _ => {
            let view = KeyView::parse(bytes)?;
            let [diagonal, dense] = [view.diagonal(), view.dense()].map(|w| w.map(|w| w.iter().collect::<Vec<_>>()));
            let (n, entries) = (view.n(), view.entries().collect::<Vec<_>>());
            let function = match (&diagonal, &dense) {
                (Some(weights), _) => Function::Diagonal(weights),
                (_, Some(weights)) => Function::Dense { n, weights },
                _ => Function::Entries { n, entries: &entries },
            };
            KeyView::write(view.header(), view.policy(), view.point(), function)
        }
    }
}

#[test]
fn points_are_in_order_and_aligned_at_both_widths() {
    for width in [32, 48] {
        let bytes = ciphertext(header(width), 3).unwrap();
        let view = CiphertextView::parse(&bytes).unwrap();
        assert_eq!((view.header(), view.n()), (header(width), 3));
        assert_eq!(view.points(), &bytes[80..]);
        let mut fills = view.points().to_vec();
        fills.dedup();
        assert_eq!(fills, [1, 2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 4, 5]);
        assert_eq!(bytes.len(), 80 + (2 + 3 * 12) * width);
    }
}

#[test]
fn every_truncation_and_extension_is_refused() {
    for bytes in files() {
        assert_eq!(rewrite(&bytes).as_ref(), Ok(&bytes));
        for length in 0..bytes.len() {
            assert!(matches!(rewrite(&bytes[..length]), Err(Error::Truncated { found, .. }) if found == length));
        }
        assert_eq!(rewrite(&[&bytes[..], &[0]].concat()), Err(Error::Trailing(1)));
    }
}

/// So no bit is ignored, and each meaning has one file.
#[test]
fn a_flipped_bit_is_refused_or_is_part_of_the_contents() {
    for bytes in files() {
        for bit in 0..8 * bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(rewrite(&damaged).map_or(true, |again| again == damaged), "bit {bit}");
        }
    }
}

#[test]
fn what_a_later_release_may_add_is_refused() {
    let [_, mut key, ..] = files();
    key[68] = 3;
    assert_eq!(KeyView::parse(&key).err(), Some(Error::Flags(2)));
    key[10] = 2;
    assert_eq!(KeyView::parse(&key).err(), Some(Error::Version(2)));
}

#[test]
fn a_body_splits_into_its_files() {
    let [first, second, ..] = files();
    let body = [&first[..], &second].concat();
    assert_eq!(file::split(&body), Ok((Kind::Ciphertext, &first[..], &second[..])));
    let wrong = Error::WrongKind { expected: Kind::Ciphertext, found: Kind::FunctionKey };
    assert_eq!(CiphertextView::parse(&second).err(), Some(wrong));
}

#[test]
fn entries_are_in_range_in_order_and_not_zero() {
    for second in [entry(2, 1, 1), entry(1, 0, 1), entry(0, 0, 1), entry(1, 1, 0)] {
        let refusal = key(Function::Entries { n: 2, entries: &[entry(1, 0, 1), second] });
        assert!(matches!(refusal, Err(Error::Entry { index: 1, .. })), "{second:?}");
    }
}

#[test]
fn each_limit_is_inclusive() {
    let dense = |count: usize| {
        let entries: Vec<_> = (0..count).map(|i| entry((i % 1024) as u16, (i / 1024) as u16, 1)).collect();
        KeyView::write(
            header(48),
            Policy::bounded(0),
            &[0; 192],
            Function::Entries { n: MAX_DIMENSION, entries: &entries },
        )
    };
    let bounded = |bound| KeyView::write(header(32), Policy::bounded(bound), &[0; 128], Function::Diagonal(&[1]));
    for past in [0, 1] {
        assert_eq!(ciphertext(header(48), MAX_DIMENSION + past).is_ok(), past == 0);
        assert_eq!(ciphertext(header(32), 1 - past).is_ok(), past == 0);
        assert_eq!(dense(MAX_ENTRIES + past).is_ok(), past == 0);
        assert_eq!(bounded(MAX_RESULT_BOUND + past as u64).is_ok(), past == 0);
    }
}

#[test]
fn device_time_follows_the_formula() {
    let counts = Counts { fabric_cycles: 210_000, firmware_instructions: Some(2_400_000), table_probes: 20_000 };
    assert!((counts.device_ms().unwrap() - (1.0 + 2.0 + 3.0)).abs() < 1e-9);
    let engine = scotopic_protocol::Engine { name: "model", chip: scotopic_protocol::DEFAULT_CHIP };
    let stats = serde_json::to_string(&Stats::new(engine, Counts { firmware_instructions: None, ..counts })).unwrap();
    let expected = r#"{"engine":"model","fabric_cycles":210000,"firmware_instructions":null,"table_probes":20000,"device_ms":null}"#;
    assert_eq!(stats, expected);
}

#[test]
fn a_dense_matrix_goes_by_column() {
    let [.., dense, _] = files();
    let entries: Vec<_> = KeyView::parse(&dense).unwrap().entries().collect();
    assert_eq!(entries, [entry(1, 0, 7), entry(0, 1, -7), entry(1, 1, 1)]);
}

#[test]
fn weights_keep_to_their_bound_in_every_form() {
    let cases = [(7, 7, true), (7, -7, true), (7, 8, false), (7, -8, false)];
    for (bound, weight, fits) in cases.into_iter().chain([((1 << 31) - 1, i32::MIN, false), (1 << 31, i32::MIN, true)])
    {
        let policy = Policy { weight_bound: Some(bound), ..Policy::bounded(1) };
        for function in [
            Function::Diagonal(&[weight, 1]),
            Function::Dense { n: 2, weights: &[1, 0, weight, 0] },
            Function::Entries { n: 2, entries: &[entry(1, 0, weight)] },
        ] {
            let refusal = KeyView::write(header(32), policy, &[0; 128], function).err();
            assert_eq!(refusal, (!fits).then_some(Error::WeightBound(bound)), "{function:?}");
        }
    }
}

#[test]
fn a_constant_time_key_cannot_be_sparse() {
    let refusal = KeyView::write(header(32), SECRET, &[0; 128], Function::Entries { n: 1, entries: &[] });
    assert!(refusal.unwrap_err().to_string().contains("a diagonal or a dense matrix"));
}

#[test]
fn each_named_format_has_its_own_versions() {
    use scotopic_protocol::named;
    let file = |version| named::write_version("toy", version, SetupId::UNKNOWN, &[]).unwrap();
    let version = |file: &[u8]| named::open_up_to(file, "toy", 2).map(|(version, ..)| version);
    assert_eq!(
        [0, 1, 2, 3].map(|number| version(&file(number))),
        [Err(Error::Version(0)), Ok(1), Ok(2), Err(Error::Version(3))]
    );
    assert_eq!(named::open(&file(2), "toy").err(), Some(Error::Version(2)));
}
