//! `scotopic microcode`.

use anyhow::{Context, Result};
use scotopic_check::{CheckedPack, Kernel, Pack};
use scotopic_profile::Row;
use scotopic_schemes::Curve;

use crate::{arguments, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check each kernel, and list its cycles and stalls on one core
    Kernels(Args),
    /// Print the instructions
    Disassemble(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t, value_parser = arguments::curve())]
    curve: Curve,
}

pub fn built_in(curve: Curve) -> Result<CheckedPack> {
    let packs = scotopic_packs::BUILT_IN.iter().map(|bytes| Pack::from_bytes(bytes)).collect::<Result<Vec<_>, _>>()?;
    let pack = packs.into_iter().find(|pack| pack.curve == curve.name());
    Ok(CheckedPack::new(pack.with_context(|| format!("there is no microcode for {curve}"))?)?)
}

pub fn run(command: Command) -> Result<()> {
    let text = match command {
        Command::Disassemble(Args { curve }) => built_in(curve)?.to_string(),
        Command::Kernels(Args { curve }) => {
            let pack = built_in(curve)?;
            let row = |&kernel: &Kernel| Row { name: kernel.name().into(), calls: 1, profile: *pack.profile(kernel) };
            scotopic_profile::table("kernel", &Vec::from_iter(Kernel::ALL.iter().map(row)))
        }
    };
    output::print(text.trim_end())
}
