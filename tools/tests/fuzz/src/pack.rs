//! Packs of microcode, curves' parameter files, and the encodings of instructions and commands.

use scotopic_check::{CheckedPack, Pack};
use scotopic_curves::Curve;
use scotopic_isa::{Command, Instruction};

pub fn seeds() -> Vec<Vec<u8>> {
    let parameters = include_bytes!("../../../../examples/bn254-nogami.toml");
    scotopic_packs::BUILT_IN.iter().map(|pack| pack.to_vec()).chain([parameters.into()]).collect()
}

pub fn check(bytes: &[u8]) -> bool {
    for words in bytes.as_chunks::<8>().0.as_chunks::<2>().0.iter().take(4) {
        let beat = words.map(u64::from_le_bytes);
        Instruction::decode(beat[0])
            .inspect(|decoded| assert_eq!(Instruction::decode(decoded.encode()), Some(*decoded)));
        Command::decode(beat).inspect(|decoded| assert_eq!(Command::decode(decoded.encode()), Some(*decoded)));
    }
    Pack::from_bytes(bytes).and_then(CheckedPack::new).is_ok()
        || str::from_utf8(bytes).is_ok_and(|text| Curve::parse(text).is_ok())
}
