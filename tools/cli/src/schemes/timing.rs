//! The choice between constant and variable time, for a command that makes a key or a database.

#[derive(clap::Args)]
pub struct TimingArgs {
    /// Have every request with it run in constant time [default]
    #[arg(long)]
    constant_time: bool,
    /// Let requests run faster, in a time that shows something of the secret values
    #[arg(long, conflicts_with = "constant_time")]
    variable_time: bool,
}

impl TimingArgs {
    /// Whether what the command makes gets the constant-time policy.
    pub fn is_constant(&self) -> bool {
        !self.variable_time
    }
}
