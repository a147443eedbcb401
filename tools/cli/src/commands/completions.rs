//! `scotopic completions`.

use anyhow::Result;
use clap_complete::Shell;

use crate::output;

pub fn run(shell: Shell, mut definition: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition, "scotopic", &mut script);
    output::print(String::from_utf8(script)?.trim_end())
}
