//! Holds each kernel to its recorded cycles. After a change that is meant, record the new counts
//! with `UPDATE_CYCLES=1 cargo test -p scotopic-packs`.

use std::{env, fs};

use scotopic_check::CheckedPack;

const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cycles.tsv");

#[test]
fn no_kernel_has_changed_its_cycles() {
    let mut counts = String::from("curve\tkernel\tcycles\tmultiplier_slots\n");
    for pack in scotopic_packs::all().map(|pack| CheckedPack::new(pack).unwrap()) {
        for kernel in pack.purpose.kernels() {
            let profile = pack.profile(kernel);
            counts +=
                &format!("{}\t{}\t{}\t{}\n", pack.curve, kernel.name(), profile.cycles(), profile.multiplier_slots());
        }
    }
    if env::var_os("UPDATE_CYCLES").is_some() {
        fs::write(RECORD, &counts).unwrap();
    }
    let record = fs::read_to_string(RECORD).unwrap();
    let changed: Vec<_> = counts.lines().zip(record.lines()).filter(|(now, recorded)| now != recorded).collect();
    assert!(counts == record, "cycles.tsv differs, as (now, recorded): {changed:#?}");
}
