//! The values of a circuit's plaintexts and keys.

use scotopic_compute::{Cores, Error, Limbs};
use scotopic_ntt::{Automorphism, Prime};

use super::graph::Constant;
use crate::circuit::Circuit;
use crate::natural::Natural;
use crate::ring::Ring;

/// `automorphisms` has each key's, if it is a rotation's.
pub async fn values(
    cores: &Cores,
    ring: &Ring,
    circuit: &Circuit<'_>,
    automorphisms: &[Option<Automorphism>],
    constant: Constant,
) -> Result<Limbs, Error> {
    let (t, limbs) = (Natural::from(circuit.wiring.label.parameters.plaintext_modulus()), ring.width.limbs());
    let (mut ring, mut transform) = (ring.clone(), ring.transform(cores)?);
    let (from, planes) = transform.job.memory.zeroed(ring.size())?;
    let mut radices: fn(&Prime) -> &[u64] = |prime| prime.raised_radices;
    match constant {
        Constant::Plaintext(index) => {
            ring.set_modulus(t);
            ring.matrix.runs(|natural, tiled, count| {
                let pairs =
                    planes[tiled * limbs..].iter_mut().step_by(limbs).zip(&circuit.plaintexts[index][natural..]);
                pairs.take(count).for_each(|(to, &from)| *to = u64::from_le_bytes(from));
            });
        }
        Constant::Key(key, index) => {
            circuit.keys[key].1.polynomials().nth(index).inspect(|polynomial| ring.write_planes(polynomial, planes));
        }
        Constant::Scaling => {
            let quotient = (ring.q + 1.into() - t).divide_up(t);
            let words = planes.chunks_mut(ring.matrix.padded() * limbs).zip(quotient.0.chunks(limbs));
            words.for_each(|(plane, word)| plane[..limbs].copy_from_slice(word));
            radices = |prime| prime.radices;
        }
    }
    let to = transform.job.result(ring.values())?;
    ring.lift(&mut transform, &[(from, to)], radices)?;
    let values = transform.job.finish().await?.pop().unwrap_or_default();
    let automorphism = if let Constant::Key(key, _) = constant { automorphisms[key].as_ref() } else { None };
    Ok(automorphism.map(|automorphism| automorphism.undo(ring.width, &values)).unwrap_or(values))
}
