//! Usage: seeds FOLDER. Writes each target's seeds to a folder of its name, and prints the names.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::args_os().nth(1).ok_or_else(|| io::Error::other("name a folder"))?);
    for target in scotopic_fuzz::TARGETS {
        let folder = root.join(target.name);
        fs::create_dir_all(&folder)?;
        (0..)
            .zip((target.seeds)())
            .try_for_each(|(index, seed)| fs::write(folder.join(format!("seed-{index}")), seed))?;
        println!("{}", target.name);
    }
    Ok(())
}
