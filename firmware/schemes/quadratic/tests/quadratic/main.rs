//! The scheduler and the microcode on the simulator, against arkworks and plaintext arithmetic.

mod constant_time;
mod decrypt;
mod packs;
mod pairings;
mod projection;
mod rig;
mod search;
mod table;
mod wiping;

use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;
use rig::Rig;
use scotopic_isa::Config;
use scotopic_protocol::SetupId;
use scotopic_quadratic::Error;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, FunctionKey};
use scotopic_simulated::Simulated;

fn accelerator(config: &str) -> Rig {
    Rig::new(Simulated::new(Config::named(config).unwrap()))
}

/// That configuration, unless the curve needs the 384-bit build.
fn serving(curve: Curve, config: &str) -> &str {
    if curve == Curve::RECOMMENDED { "zcu102-384" } else { config }
}

/// A point of G1 and one of G2 with this in every byte.
fn filled(curve: Curve, byte: u8) -> (Vec<u8>, Vec<u8>) {
    let header = curve.header(SetupId::UNKNOWN);
    (vec![byte; header.g1_bytes()], vec![byte; header.g2_bytes()])
}

fn rng(seed: u64) -> ChaCha20Rng {
    ChaCha20Rng::seed_from_u64(seed)
}

fn decrypt(accelerator: &Rig, keys: &[FunctionKey], text: &Ciphertext) -> Result<Vec<i64>, Error> {
    let keys = keys.iter().map(|key| accelerator.load_key(&key.view())).collect::<Result<Vec<_>, _>>()?;
    accelerator.decrypt(&Vec::from_iter(&keys), &text.view())
}
