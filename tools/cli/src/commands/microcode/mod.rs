//! `scotopic microcode`.

mod run;

use std::path::PathBuf;

use anyhow::{Context, Result};
use scotopic_check::{CheckedPack, Kernel, Pack, Purpose};
use scotopic_profile::Row;
use scotopic_schemes::Curve;

use crate::{arguments, files, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check each kernel, and list its cycles and stalls on one core
    Kernels(Args),
    /// Print the instructions
    Disassemble(Args),
    /// Assemble a kernel of your own, and run it on one core
    Run(run::Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t, value_parser = arguments::curve())]
    curve: Curve,
    /// Which of the curve's packs
    #[arg(long, default_value = "decryption", value_parser = arguments::one_of(&Purpose::BUILT_IN, Purpose::name))]
    purpose: Purpose,
    /// In place of those, a file from `scotopic pack build`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["curve", "purpose"])]
    pack: Option<PathBuf>,
}

impl Args {
    fn read(&self) -> Result<Pack> {
        match &self.pack {
            Some(path) => files::parse(path, Pack::from_bytes),
            None => scotopic_packs::find(self.curve.name(), self.purpose)
                .with_context(|| format!("there is no microcode for {}", self.curve)),
        }
    }
}

pub fn run(command: Command) -> Result<()> {
    let text = match command {
        Command::Run(args) => return run::run(args),
        Command::Disassemble(args) => args.read()?.to_string(),
        Command::Kernels(args) => {
            let pack = CheckedPack::new(args.read()?)?;
            let row = |kernel: Kernel| Row { name: kernel.name().into(), calls: 1, profile: *pack.profile(kernel) };
            scotopic_profile::table("kernel", &Vec::from_iter(pack.purpose.kernels().map(row)))
        }
    };
    output::print(text.trim_end())
}
