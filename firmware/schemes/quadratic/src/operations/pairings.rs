//! Pairings, with a curve's own pack or with one that arrives at run time.
//!
//! Only these operations take such a pack, and they see public points alone. The cores cannot reach DDR, and the
//! firmware writes every command of their jobs.

use alloc::vec::Vec;

use scotopic_check::words::{G1, G2, PAIRING};
use scotopic_check::{CheckedPack, Pack, Purpose};
use scotopic_compute::Cores;
use scotopic_protocol::PairsView;
use scotopic_protocol::file::check_curve_name;

use crate::curves::Curves;
use crate::{Error, Job, pairing};

/// It has passed the static checks and its self-test.
pub struct LoadedPack(CheckedPack);

impl LoadedPack {
    pub fn pack(&self) -> &CheckedPack {
        &self.0
    }
}

pub fn load_pack(cores: &Cores, file: &[u8]) -> Result<LoadedPack, Error> {
    let pack = Pack::from_bytes(file)?;
    check_curve_name(&pack.curve)?;
    if pack.purpose != Purpose::Pairing {
        return Err(Error::PackPurpose(pack.purpose));
    } else if pack.width > cores.geometry().width {
        return Err(Error::OtherWidth { curve: pack.curve, bits: pack.width.bits() });
    }
    let pack = CheckedPack::widened(pack, cores.geometry().width)?;
    let tested = pairing::self_test(&mut cores.job(&pack)?);
    match tested {
        Err(Error::SelfTest(_)) => Err(Error::PackTest),
        outcome => outcome.map(|()| LoadedPack(pack)),
    }
}

/// Has every core compute a pairing whose value is known, on each curve.
pub fn self_test(cores: &Cores) -> Result<(), Error> {
    Curves::of(cores)?.all.iter().try_for_each(|curve| pairing::self_test(&mut cores.job(&curve.pack)?))
}

fn pack_for<'a>(
    curves: &'a Curves,
    loaded: Option<&'a LoadedPack>,
    pairs: &PairsView,
) -> Result<&'a CheckedPack, Error> {
    let header = pairs.header();
    let Some(LoadedPack(pack)) = loaded else { return Ok(&curves.of_file(header)?.pack) };
    if header.curve != pack.curve {
        return Err(Error::WrongPack { expected: pack.curve.clone(), found: header.curve.into() });
    }
    (header.element_bytes == pack.element_bytes()).then_some(pack).ok_or(Error::ElementSize)
}

/// With room for what a pause keeps: the program, and each pair with its result.
fn open<'c>(cores: &Cores, pack: &'c CheckedPack, pairs: &PairsView) -> Result<Job<'c>, Error> {
    cores.reserve(size_of_val(&pack.program[..]) + pairs.count() * (G1 + G2 + PAIRING) * pack.width.bytes())?;
    Ok(cores.job(pack)?)
}

/// The bytes of each pair's element of GT, one after another.
pub async fn pairings(cores: &Cores, pack: Option<&LoadedPack>, pairs: &PairsView<'_>) -> Result<Vec<u8>, Error> {
    pairing::each(&mut open(cores, pack_for(&*Curves::of(cores)?, pack, pairs)?, pairs)?, pairs).await
}

/// Whether the product of the pairings is one.
pub async fn check_product(cores: &Cores, pack: Option<&LoadedPack>, pairs: &PairsView<'_>) -> Result<bool, Error> {
    pairing::is_one(&mut open(cores, pack_for(&*Curves::of(cores)?, pack, pairs)?, pairs)?, pairs).await
}
