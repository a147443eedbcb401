//! `scotopic pack`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_check::Pack;
use scotopic_curves::{Curve, Relation};
use scotopic_protocol::file::check_curve_name;
use scotopic_text as text;

use crate::arguments::{OutputArgs, name};
use crate::fleet::{Fleet, Named, One};
use crate::{files, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile the microcode for a curve's pairing
    Build {
        /// A parameter file, or the name of a built-in curve
        #[arg(long, value_name = "CURVE")]
        curve: PathBuf,
        #[arg(long, value_enum, default_value = "optimal-ate")]
        pairing: Pairing,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Have appliances check a pack, and store it under a name
    Put {
        #[arg(value_parser = name)]
        name: String,
        file: PathBuf,
        #[command(flatten)]
        fleet: Fleet,
    },
    /// List the loaded packs: name, curve, and a pairing's cycles on one core
    List(One),
    /// Delete a loaded pack
    Delete(Named),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Pairing {
    OptimalAte,
    Ate,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Build { curve, pairing, output } => {
            let output = output.check()?;
            let name = curve.to_string_lossy();
            if scotopic_schemes::Curve::hint(&name).is_some() && !curve.exists() {
                name.parse::<scotopic_schemes::Curve>()?;
            }
            let curve = match Curve::named(&name) {
                Some(built_in) => files::check_not_shadowed(&curve, "a built-in curve").map(|()| built_in)?,
                None => files::parse(&curve, |bytes| anyhow::Ok(Curve::parse(&text::decode(bytes)?)?))?,
            };
            check_curve_name(&curve.name)?;
            let relation = match pairing {
                Pairing::OptimalAte => Relation::optimal_ate(&curve),
                Pairing::Ate => Relation::ate(&curve),
            };
            output.write(&scotopic_pairing_kernels::compile_pairing(&curve, &relation)?.to_bytes())
        }
        Command::Put { name, file, fleet } => {
            let pack = files::read(&file, Pack::MAX_BYTES as u64)?;
            // Any other file may be a secret, and must not be sent.
            files::parse_read(&file, &pack, Pack::from_bytes)?;
            fleet.clients()?.each(|client| client.put_pack(&name, &pack))
        }
        Command::List(appliance) => appliance
            .client()?
            .packs()?
            .iter()
            .try_for_each(|pack| output::row(&[&pack.name, &pack.curve, &pack.pairing_cycles.to_string()])),
        Command::Delete(named) => named.each(|client, name| client.delete_pack(name)),
    }
}
