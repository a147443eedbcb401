//! Long integers, and encryption over the integers.

mod arithmetic;
mod cmnt_cnt;
pub mod describe;

use scotopic_integers_host::Variant;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Multiply integers of millions of bits, and take remainders
    #[command(subcommand)]
    Integers(arithmetic::Command),
    /// CMNT's encryption over the integers, which is not secure
    #[command(subcommand)]
    Cmnt(cmnt_cnt::Command),
    /// CNT's encryption over the integers, which is not secure
    #[command(subcommand)]
    Cnt(cmnt_cnt::Command),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Integers(command) => arithmetic::run(command),
        Command::Cmnt(command) => cmnt_cnt::run(Variant::Cmnt, command),
        Command::Cnt(command) => cmnt_cnt::run(Variant::Cnt, command),
    }
}
