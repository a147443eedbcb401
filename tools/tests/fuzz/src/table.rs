//! Table files. The first byte says how the stream is cut.

use std::io::Write;

use scotopic_quadratic::table::{Error, Loader, Table};

pub fn seeds() -> Vec<Vec<u8>> {
    crate::samples(&["bn254-beuchat.table"]).iter().map(|file| [&[37], &file[..]].concat()).collect()
}

fn load(file: &[u8], piece: usize) -> Result<Vec<u8>, Error> {
    let mut loader = Loader::new("bn254-beuchat", file.len() as u64);
    file.chunks(piece).try_for_each(|bytes| loader.feed(bytes))?;
    let (table, mut written): (Table, _) = (loader.finish()?, Vec::new());
    for fingerprint in (0..64u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15)) {
        table.lookup(fingerprint, |_| {});
    }
    table.write(|bytes| written.write_all(bytes)).unwrap();
    Ok(written)
}

pub fn check(bytes: &[u8]) -> bool {
    let Some((&piece, file)) = bytes.split_first() else { return false };
    let outcome = load(file, usize::from(piece) + 1);
    assert_eq!(outcome, load(file, usize::MAX));
    outcome.inspect(|written| assert!(written == file)).is_ok()
}
