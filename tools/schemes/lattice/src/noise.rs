//! The last step of a decryption, and the check that its outcome is not noise.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::{Error, Parameters, polynomials};

/// Every coefficient's noise has the same spread, so none has so many bits more than the median.
const OUTLIER_BITS: u64 = 16;
/// But a sum over slots gathers it in a few, which then have so many bits more.
const GATHERED_BITS: u64 = 5;
/// Nothing else shows whether those have wrapped, so they must be so far below the limit.
const GATHERED_SPARE_BITS: u64 = 12;

pub(crate) struct Rounded {
    /// The plaintext's coefficients, below t.
    pub coefficients: Vec<u64>,
    /// How often the noise could still double.
    pub spare_bits: u64,
}

/// Rounds t / q times each coefficient of a ciphertext's phase, which is q / t times the plaintext, and noise.
///
/// Noise above half of its limit is refused. So a coefficient that rounds wrongly escapes only if it has three times the
/// noise of all the thousands of others. `may_be_summed` is for slots.
pub(crate) fn round(phase: Vec<BigUint>, parameters: &Parameters, may_be_summed: bool) -> Result<Rounded, Error> {
    let (q, t) = (polynomials::modulus(parameters), parameters.plaintext_modulus());
    let half = &q >> 1;
    let rounded = phase.into_iter().map(|phase| {
        let scaled: BigUint = phase * t + &half;
        let (quotient, rest) = scaled.div_rem(&q);
        let noise: BigUint = if rest > half { rest - &half } else { &half - rest };
        (quotient.iter_u64_digits().next().unwrap_or(0) % t, noise + 1u8)
    });
    let (coefficients, mut noise): (Vec<_>, Vec<_>) = rounded.unzip();
    noise.sort_unstable();
    let (median, largest) = (&noise[noise.len() / 2], &noise[noise.len() - 1]);
    let is_gathered = may_be_summed && *largest > median << GATHERED_BITS;
    let spare_bits = (&half / largest).bits().saturating_sub(if is_gathered { GATHERED_SPARE_BITS } else { 1 });
    // Under another t, the few coefficients of a short polynomial miss their steps, and its zeros do not. Scaling a
    // plaintext by q / t rounded down is itself noise of up to t².
    if !may_be_summed && *largest > (median + BigUint::from(t).pow(2)) << OUTLIER_BITS {
        return Err(Error::UnevenNoise);
    } else if spare_bits == 0 {
        return Err(Error::Noise);
    }
    Ok(Rounded { coefficients, spare_bits })
}
