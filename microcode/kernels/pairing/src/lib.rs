//! The kernels of [`scotopic_check::Kernel`], written once for every curve.

mod arguments;
mod cofactor;
mod final_exponentiation;
mod fingerprints;
mod fp12;
mod fp2;
mod g1;
mod g2;
mod gt;
mod miller;
mod pairing;
mod projection;
mod walk;

use scotopic_check::{CheckedPack, Kernel, Pack, Purpose};
use scotopic_compiler::{Assembler, word};
use scotopic_curves::{Curve, Relation};
use scotopic_isa::Width;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("on this curve the Miller loop's last point does not prove membership of G2")]
    SubgroupTest,
    #[error("the kernels cannot be compiled: {0}")]
    TooLarge(String),
    #[error(transparent)]
    Check(#[from] scotopic_check::Error),
}

/// Compiles and checks one of a curve's packs, for the narrowest fabric that holds its field.
pub fn compile(curve: &Curve, purpose: Purpose) -> Result<CheckedPack, Error> {
    build(curve, purpose, &Relation::optimal_ate(curve))
}

/// A pack for loading at run time, with the pairing that this relation gives.
pub fn compile_pairing(curve: &Curve, relation: &Relation) -> Result<CheckedPack, Error> {
    build(curve, Purpose::Pairing, relation)
}

fn build(curve: &Curve, purpose: Purpose, relation: &Relation) -> Result<CheckedPack, Error> {
    if !relation.is_sound(curve) {
        return Err(Error::SubgroupTest);
    }
    let bits = curve.p.bits() as usize;
    let width = Width::holding(bits).ok_or_else(|| Error::TooLarge(format!("p has {bits} bits")))?;
    let mut assembler = Assembler::new(width, curve.p.clone());
    let lines = kernels(&mut assembler, curve, purpose, relation);
    let image = assembler.finish().map_err(Error::TooLarge)?;
    Ok(CheckedPack::new(Pack {
        curve: curve.name.clone(),
        purpose,
        width,
        modulus: image.modulus,
        g1: curve.g1.iter().flat_map(|part| word(width, part)).collect(),
        g2: curve.g2.iter().flatten().flat_map(|part| word(width, part)).collect(),
        // It is that of the optimal ate pairing.
        known_answer: (curve.known_answer.as_ref())
            .filter(|_| *relation == Relation::optimal_ate(curve))
            .map(|answer| word(width, answer)),
        lines,
        constants: image.constants,
        reserved_words: image.reserved_words,
        program: image.program,
        routines: image.routines,
    })?)
}

/// Returns the number of lines in a key's Miller loop.
fn kernels(assembler: &mut Assembler, curve: &Curve, purpose: Purpose, relation: &Relation) -> usize {
    if purpose == Purpose::Projection {
        projection::prepare(assembler, curve);
        let g2_sums = projection::sums(assembler, curve);
        cofactor::clear(assembler, curve, g2_sums);
        projection::affine(assembler, curve);
        return 0;
    }
    g1::check(assembler, curve, Kernel::G1Check.name(), 2, true);
    let gt = gt::Blocks::new(assembler, curve);
    let miller = miller::Miller::new(assembler, curve, &gt, relation);
    miller.shared_loop(assembler, Kernel::MillerLoop.name(), 2);
    let exponentiation = final_exponentiation::kernel(assembler, curve, &gt);
    pairing::kernel(assembler, curve, &miller, exponentiation);
    if purpose == Purpose::Pairing {
        return 0;
    }
    miller.key_kernels(assembler);
    g1::check(assembler, curve, Kernel::G1OnCurve.name(), 2, false);
    g1::sums(assembler, curve);
    cofactor::unscale(assembler, curve, &gt);
    fingerprints::kernel(assembler, curve, &gt);
    miller.lines()
}
