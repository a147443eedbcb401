//! Gives ring the appliance's generator as the machine's source of random numbers.

use core::cell::OnceCell;

use scotopic_store::Random;

struct Source(OnceCell<Random>);

// SAFETY: One CPU runs the firmware, and it takes no interrupt.
unsafe impl Sync for Source {}

static SOURCE: Source = Source(OnceCell::new());

pub fn install(random: &Random) {
    SOURCE.0.get_or_init(|| random.clone());
}

/// Fails until there is a seed.
fn fill(bytes: &mut [u8]) -> Result<(), getrandom::Error> {
    SOURCE.0.get().map(|random| random.fill(bytes)).ok_or(getrandom::Error::UNSUPPORTED)
}

getrandom::register_custom_getrandom!(fill);
