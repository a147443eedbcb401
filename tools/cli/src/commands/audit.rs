//! `scotopic audit`.

use anyhow::Result;

use crate::fleet::One;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the entries, one JSON object a line
    List {
        /// Start after the entry with this sequence number
        #[arg(long, value_name = "SEQUENCE", default_value_t = 0)]
        after: u64,
        #[command(flatten)]
        appliance: One,
    },
    /// Remove entries that have been saved elsewhere
    Trim {
        /// The sequence number of the last entry to remove
        #[arg(long, value_name = "SEQUENCE")]
        through: u64,
        #[command(flatten)]
        appliance: One,
    },
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::List { after, appliance } => {
            appliance.client()?.audit(after)?.iter().try_for_each(|entry| output::print(serde_json::to_string(entry)?))
        }
        Command::Trim { through, appliance } => Ok(appliance.client()?.trim_audit(through)?),
    }
}
