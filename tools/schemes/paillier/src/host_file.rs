//! The files that only the host reads: 32-bit counts, arrays of integers, and the SHA-256 of both.

use scotopic_paillier::files::Integers;
use scotopic_protocol::file::{self, Reader};
use scotopic_protocol::{SetupId, named};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::Error;
use crate::error::{invalid, require};
use crate::wire::Packed;

pub(crate) fn write(
    name: &'static str,
    version: u16,
    setup: SetupId,
    counts: &[u32],
    arrays: &[Packed],
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let block = |counts: &[u32]| {
        let mut bytes: Vec<_> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        bytes
    };
    let arrays = Vec::from_iter(arrays.iter().map(Packed::all));
    let heads: Vec<_> = arrays.iter().map(|array| block(&[array.count() as u32, array.size as u32])).collect();
    let counts = block(counts);
    let mut parts = vec![&counts[..]];
    parts.extend(heads.iter().zip(arrays).flat_map(|(head, array)| [&head[..], array.bytes]));
    let checksum = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part)).finalize();
    parts.push(&checksum);
    Ok(named::write_version(name, version, setup, &parts)?.into())
}

/// Reads what [`write()`] wrote, after its header. No integer is longer than `most_bits`.
pub(crate) fn read_body<'a, const COUNTS: usize, const ARRAYS: usize>(
    bytes: &'a [u8],
    mut body: Reader<'a>,
    most_bits: usize,
) -> Result<([u32; COUNTS], [Integers<'a>; ARRAYS]), Error> {
    let (contents, checksum) =
        bytes[file::HEADER_BYTES..].split_last_chunk::<32>().ok_or_else(|| invalid("the file has no contents"))?;
    require!(Sha256::digest(contents)[..] == *checksum, "the file is damaged: its checksum does not match");
    let (mut counts, mut arrays) = ([0; COUNTS], [Integers { size: 0, bytes: &[] }; ARRAYS]);
    for count in &mut counts {
        *count = u32::from_le_bytes(body.array()?);
    }
    body.reserved((4 * COUNTS).next_multiple_of(16) - 4 * COUNTS)?;
    for array in &mut arrays {
        let (count, size) = (body.count()?, body.count()?);
        let is_sound = count > 0 && (1..=Integers::size_for(most_bits)).contains(&size) && size.is_multiple_of(16);
        require!(is_sound, "the file is malformed: it has {count} integers of {size} bytes");
        body.reserved(8)?;
        *array = Integers { size, bytes: body.take(count.saturating_mul(size))? };
    }
    body.take(checksum.len())?;
    body.finish()?;
    Ok((counts, arrays))
}
