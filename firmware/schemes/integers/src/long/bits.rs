//! Moving and masking bits.

use scotopic_compute::Limbs;

pub fn from_bytes(bytes: &[u8]) -> Limbs {
    let (mut limbs, (whole, rest)) = (Limbs::zeroed(bytes.len().div_ceil(8)), bytes.as_chunks());
    limbs.iter_mut().zip(whole).for_each(|(limb, &bytes)| *limb = u64::from_le_bytes(bytes));
    rest.iter().enumerate().for_each(|(index, &byte)| limbs[whole.len()] |= u64::from(byte) << (8 * index));
    limbs
}

/// The 64 bits from this one up. There are zeros beyond both ends.
#[inline]
pub fn limb_at(limbs: &[u64], bit: isize) -> u64 {
    let limb = |index: isize| u128::from(limbs.get(index as usize).copied().unwrap_or(0));
    ((limb((bit >> 6) + 1) << 64 | limb(bit >> 6)) >> (bit & 63)) as u64
}

/// floor(`limbs` / 2^`from`) modulo 2^`bits`.
pub fn field(limbs: &[u64], from: isize, bits: usize) -> Limbs {
    let (mut field, shift) = (Limbs::zeroed(bits.div_ceil(64)), from & 63);
    let rest = usize::try_from(from >> 6).ok().and_then(|first| limbs.get(first..)).unwrap_or_default();
    // Away from the ends, no limb needs a check.
    let done = field.len().min(rest.len().saturating_sub(1));
    if shift == 0 {
        copy(&mut field[..done], rest);
    } else {
        let pairs = rest.iter().zip(rest.get(1..).unwrap_or_default());
        field.iter_mut().zip(pairs).for_each(|(limb, (low, high))| *limb = low >> shift | high << (64 - shift));
    }
    let ends = field.iter_mut().enumerate().skip(done);
    ends.for_each(|(index, limb)| *limb = limb_at(limbs, from + 64 * index as isize));
    trim(&mut field, bits);
    field
}

/// 2^`bits` - 1 - `limbs`, modulo 2^`bits`.
pub fn complement(limbs: &[u64], bits: usize) -> Limbs {
    let mut complement = field(limbs, 0, bits);
    complement.iter_mut().for_each(|limb| *limb = !*limb);
    trim(&mut complement, bits);
    complement
}

/// Clears all but the low `bits`.
pub fn trim(limbs: &mut [u64], bits: usize) {
    if let Some((partial, rest)) = limbs.get_mut(bits / 64..).and_then(<[u64]>::split_first_mut) {
        *partial &= (1 << (bits % 64)) - 1;
        rest.fill(0);
    }
}

/// As many limbs as both have.
#[inline]
pub fn copy(to: &mut [u64], from: &[u64]) {
    let length = to.len().min(from.len());
    to[..length].copy_from_slice(&from[..length]);
}

/// The same, with zeros in the rest of `to`.
#[inline]
pub fn copy_padded(to: &mut [u64], from: &[u64]) {
    let (copied, rest) = to.split_at_mut(to.len().min(from.len()));
    copied.copy_from_slice(&from[..copied.len()]);
    rest.fill(0);
}
