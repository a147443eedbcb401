//! BFV in the `fhe` crate, on one core, from its own files of the ciphertexts to its own file of the product.

use anyhow::{Context as _, Result};
use fhe::bfv::{Ciphertext, Multiplicator, RelinearizationKey};
use fhe_traits::{DeserializeParametrized, Serialize};
use scotopic_bench::Computation;
use scotopic_lattice_host::bfv::Context;
use scotopic_lattice_host::{File, Kind, routes};

use super::work::{Baseline, Work};

pub const BASELINES: &[Baseline] = &[(routes::BFV_MULTIPLY, multiply)];

fn multiply(computation: &Computation) -> Result<Work<'_>> {
    let key = computation.key.as_deref().context("the workload has no key")?;
    let context = Context::new(File::parse(key, Kind::BfvRelinearisationKey)?.label.parameters)?;
    let multiplicator =
        Multiplicator::default(&RelinearizationKey::from_bytes(&context.export_key(key)?, &context.library)?)?;
    let [a, b] = [context.export_ciphertext(&computation.files[0])?, context.export_ciphertext(&computation.files[1])?];
    Ok(Box::new(move || {
        let [a, b] = [Ciphertext::from_bytes(&a, &context.library)?, Ciphertext::from_bytes(&b, &context.library)?];
        Ok(multiplicator.multiply(&a, &b)?.to_bytes())
    }))
}
