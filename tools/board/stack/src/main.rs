use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use scotopic_stack::{Depths, Limits, Program};

fn main() -> Result<()> {
    let [_, elf, limits] = &env::args().collect::<Vec<_>>()[..] else { bail!("usage: scotopic-stack ELF LIMITS") };
    let limits: Limits =
        toml::from_str(&fs::read_to_string(limits).context(limits.clone())?).context(limits.clone())?;
    let program = Program::read(&fs::read(elf).context(elf.clone())?).context(elf.clone())?;
    let Depths { bound, request } = Depths::of(&program.functions, &limits)?;
    let (stack, wiped) = (program.stack_bytes, program.wiped_bytes);
    ensure!(bound <= stack, "the stack may need {bound} bytes, and has {stack}");
    ensure!(request <= wiped, "a request's direct calls take {request} bytes of stack, and only {wiped} are wiped");
    println!(
        "stack: at most {bound} of {stack} bytes; a request's direct calls take {request} of {wiped} that are wiped"
    );
    Ok(())
}
