//! Encryption of a bit m: c = m + 2r + 2 Σ b x modulo x₀, where the x are CNT's elements, or the products of CMNT's.

mod cmnt;
mod cnt;
mod coins;
mod requests;

use alloc::vec::Vec;

pub use cnt::{Seed, derive};
pub use coins::Coins;
pub(crate) use requests::{load, run};
use scotopic_compute::{Cores, Error, Limbs};

use crate::files::{Origin, PublicKey};
use crate::long::{Modulus, Term, bits, sum};
use crate::{Group, Variant};

/// A public key, and what can be worked out from it alone.
pub struct Encryptor {
    pub origin: Origin,
    modulus: Modulus,
    /// x₀ less the bias of [`Coins::noise`], so that no term is negative.
    offset: Limbs,
    elements: Elements,
}

enum Elements {
    Spectra(cmnt::Spectra),
    Lists(cmnt::Lists),
    Rows(cnt::Rows),
}

/// The length of a ciphertext before its reduction.
fn sum_bits(group: &Group) -> usize {
    let term_bits = match group.variant {
        Variant::Cmnt => 2 * group.modulus_bits,
        Variant::Cnt => group.row_bits() + 1,
    };
    term_bits + group.growth_bits() + 1
}

impl Encryptor {
    pub async fn load(cores: &Cores, key: &PublicKey<'_>) -> Result<Encryptor, Error> {
        let (origin, group) = (key.origin, key.origin.group);
        cores.reserve(2 * key.modulus.len())?;
        let (limbs, mut bias) = (bits::from_bytes(key.modulus), Limbs::zeroed(group.noise_bits / 64 + 2));
        bias.fill(u64::MAX);
        bits::trim(&mut bias, group.noise_bits + 1);
        let modulus = Modulus::new(cores, &limbs, sum_bits(group)).await?;
        let negated_bias = bits::complement(&bias, group.modulus_bits);
        let offset = sum(cores, &[Term::Plain(&limbs), Term::Plain(&negated_bias)], 0..group.modulus_bits).await?;
        let elements = match group.variant {
            Variant::Cnt => Elements::Rows(cnt::Rows::load(cores, key)?),
            Variant::Cmnt => match cmnt::Spectra::load(cores, key).await? {
                Some(spectra) => Elements::Spectra(spectra),
                None => Elements::Lists(cmnt::Lists::load(cores, key)?),
            },
        };
        Ok(Encryptor { origin, modulus, offset, elements })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let elements = match &self.elements {
            Elements::Spectra(spectra) => spectra.bytes(),
            Elements::Lists(lists) => lists.bytes(),
            Elements::Rows(rows) => rows.bytes(),
        };
        elements + self.modulus.bytes() + size_of_val(&*self.offset)
    }

    /// The most memory that [`Self::encrypt`] and its coins take.
    pub fn working_bytes(&self, cores: &Cores) -> usize {
        let group = self.origin.group;
        let form = if let Elements::Lists(lists) = &self.elements { lists.working_bytes(cores) } else { 0 };
        form + self.modulus.working_bytes(cores.geometry().width)
            + 4 * group.multipliers() * (group.multiplier_bits / 8 + 128)
    }

    /// No step depends on the coins.
    pub async fn encrypt(&self, cores: &Cores, coins: &Coins) -> Result<Limbs, Error> {
        let (group, bits) = (self.origin.group, sum_bits(self.origin.group));
        let rest = [Term::Plain(&coins.noise), Term::Plain(&self.offset)];
        let total = match &self.elements {
            Elements::Spectra(spectra) => {
                let form = spectra.form(cores, coins).await?;
                let [noise, offset] = rest;
                sum(cores, &[form, noise, offset], 0..bits).await?
            }
            Elements::Lists(lists) => lists.add_form(cores, coins, sum(cores, &rest, 0..bits).await?).await?,
            Elements::Rows(rows) => {
                let parts = rows.combine(cores, group, coins).await?;
                let terms: Vec<_> = parts.iter().map(|part| Term::Plain(part)).chain(rest).collect();
                sum(cores, &terms, 0..bits).await?
            }
        };
        self.modulus.reduce(cores, &total).await
    }
}
