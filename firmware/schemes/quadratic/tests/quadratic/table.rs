use rand::Rng;
use scotopic_quadratic::table::{Error, Loader, MAX_FINGERPRINT_BITS, MIN_FINGERPRINT_BITS, Table};

use crate::{accelerator, rng};

fn random(curve: &str, bits: u32, fingerprint_bits: u32) -> (Table, Vec<u64>) {
    let (mut table, rng) = (Table::new(curve, bits, fingerprint_bits).unwrap(), &mut rng(bits.into()));
    let fingerprints: Vec<u64> = (0..1 << bits).map(|_| rng.r#gen()).collect();
    let probes: u32 = (0..).zip(&fingerprints).map(|(index, &print)| table.insert(index, print).unwrap()).sum();
    assert!(f64::from(probes) < 1.5 * fingerprints.len() as f64, "{probes} probes for 2^{bits} entries");
    (table, fingerprints)
}

fn file(table: &Table) -> Vec<u8> {
    let mut bytes = Vec::new();
    table.write(|piece| std::io::Write::write_all(&mut bytes, piece)).unwrap();
    assert_eq!(bytes.len() as u64, table.file_bytes());
    bytes
}

fn load(curve: &str, bytes: &[u8], piece: usize) -> Result<Table, Error> {
    let mut loader = Loader::new(curve, bytes.len() as u64);
    bytes.chunks(piece).try_for_each(|piece| loader.feed(piece))?;
    loader.finish()
}

#[test]
fn every_entry_is_found_in_at_most_two_probes() {
    for (bits, fingerprint_bits) in
        (8..=18).flat_map(|bits| [(bits, MIN_FINGERPRINT_BITS), (bits, MAX_FINGERPRINT_BITS)])
    {
        let (table, fingerprints) = random("c", bits, fingerprint_bits);
        for (index, fingerprint) in (0..).zip(fingerprints) {
            let mut found = false;
            assert!(table.lookup(fingerprint, |candidate| found |= candidate == index) <= 2);
            assert!(found, "entry {index} of 2^{bits}");
        }
    }
}

#[test]
fn a_file_loads_in_pieces_of_any_size() {
    let bytes = file(&random("c", 10, 20).0);
    for piece in [1, 7, 63, 64, 65, 1460, usize::MAX] {
        assert!(file(&load("c", &bytes, piece).unwrap()) == bytes, "pieces of {piece}");
    }
}

#[test]
fn any_damage_to_a_file_is_refused() {
    let bytes = file(&random("c", 8, 20).0);
    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 1 << (position % 8);
        assert!(load("c", &damaged, 100).is_err(), "byte {position}");
        assert!(load("c", &bytes[..position], 100).is_err(), "{position} bytes");
    }
    assert!(matches!(load("c", &[&bytes[..], &[0]].concat(), 100), Err(Error::Length { .. })));
    assert_eq!(load("d", &bytes, 100).err(), Some(Error::WrongCurve { expected: "d".into(), found: "c".into() }));
}

#[test]
fn a_table_with_the_right_name_and_wrong_entries_leaves_the_old_one() {
    let (curve, accelerator) = ("gofe-bn256", accelerator("small"));
    accelerator.build_table(curve, 9, 30).unwrap();
    assert_eq!(accelerator.install_table(random(curve, 8, 30).0), Err(Error::Contents(curve.into()).into()));
    assert_eq!(accelerator.table_bits(), [9]);
}
