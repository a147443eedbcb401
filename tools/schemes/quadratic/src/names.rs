//! The names of the built-in curves.

include!(concat!(env!("OUT_DIR"), "/names.rs"));

pub fn hint(name: &str) -> Option<String> {
    let bare = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let own = match &*bare(name) {
        "bn128" | "altbn254" => "alt-bn128",
        "bn254" | "bn256" => {
            let all = "alt-bn128 (Ethereum's), bn254-beuchat (the paper's) or gofe-bn256 (Go's)";
            return Some(format!("several curves go by that name: write {all}"));
        }
        "bls" | "bls12" | "bls381" => "bls12-381",
        other => NAMES.iter().find(|&&known| bare(known) == other && known != name)?,
    };
    Some(format!("write {own}"))
}
