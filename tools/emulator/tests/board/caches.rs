//! The shim's cache check, on the firmware and on copies that leave maintenance out.

#[path = "../../shim/src/zynqmp/extent.rs"]
mod extent;

use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_testing::{Sample, Target};
use serde_json::json;

use crate::elf::{Firmware, file_of};

const NOP: u32 = 0xd503_201f;
const RETURN: u32 = 0xd65f_03c0;

fn checked() -> Options {
    Options { engine: Engine::Rtl, config: "small".into(), check_caches: true, ..Options::default() }
}

#[test]
#[ignore = "needs make build"]
fn every_buffer_changes_hands_with_its_maintenance() {
    let (appliance, Sample { ciphertext, keys, results }) = (Appliance::start(checked()).unwrap(), Sample::new(2, 1));
    let mut wire = Target::of(&appliance).connect();
    wire.call("POST /v1/tables/bn254-beuchat?bits=8", b"").with(200);
    wire.call("PUT /v1/keys/k", &keys[0]).with(201);
    assert_eq!(wire.call("POST /v1/qf/decrypt?keys=k", &ciphertext).with(200)["results"], json!(results));
}

/// Cuts the calls of `routine` from the Ethernet rings, or else all the others.
fn without(routine: &str, in_rings: bool) -> Firmware {
    let mut firmware = Firmware::read();
    let target = firmware.start_of(routine);
    for at in firmware.functions(|name| name.contains("3gem4ring") == in_rings).into_iter().flat_map(|it| it.step_by(4))
    {
        let (word, offset) = (firmware.word(at), (target.wrapping_sub(at) >> 2) as u32 & 0x03ff_ffff);
        if word & 0x7fff_ffff == 0x1400_0000 | offset {
            firmware.patch(at, &[if word >> 31 == 1 { NOP } else { RETURN }]);
        }
    }
    firmware
}

#[test]
#[ignore = "needs make build"]
fn each_kind_of_missing_maintenance_is_caught() {
    for (routine, in_rings, fault) in [
        ("give_lines", false, "the fabric was handed over without being cleaned"),
        ("take_lines", false, "the fabric was read without being invalidated"),
        ("give_lines", true, "the Ethernet controller was handed over without being cleaned"),
        ("take_lines", true, "the Ethernet controller was read without being invalidated"),
    ] {
        let elf = file_of(&without(routine, in_rings).0);
        let error =
            Appliance::start(Options { firmware: Some(elf.path().into()), ..checked() }).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

/// The words are LLVM's encodings.
#[test]
fn the_check_knows_the_size_of_each_kind_of_access() {
    for (word, bytes, instruction) in [
        (0x3940_0020, 1, "ldrb w0, [x1]"),
        (0xb8a2_6820, 4, "ldrsw x0, [x1, x2]"),
        (0x3980_0020, 1, "ldrsb x0, [x1]"),
        (0xf800_8420, 8, "str x0, [x1], #8"),
        (0x3cdf_0020, 16, "ldur q0, [x1, #-16]"),
        (0xfd00_0020, 8, "str d0, [x1]"),
        (0x88df_fc20, 4, "ldar w0, [x1]"),
        (0x2940_0440, 8, "ldp w0, w1, [x2]"),
        (0x6940_0440, 8, "ldpsw x0, x1, [x2]"),
        (0xa900_0440, 16, "stp x0, x1, [x2]"),
        (0xad00_0440, 32, "stp q0, q1, [x2]"),
        (0x4cdf_2020, 64, "ld1 {v0.16b-v3.16b}, [x1], #64"),
        (0x0c00_4020, 24, "st3 {v0.8b-v2.8b}, [x1]"),
        (0x4d40_8420, 8, "ld1 {v0.d}[1], [x1]"),
        (0x0d20_6820, 8, "st4 {v0.h-v3.h}[1], [x1]"),
        (0x4d40_c820, 4, "ld1r {v0.4s}, [x1]"),
    ] {
        assert_eq!(extent::bytes_moved(word), bytes, "{instruction}");
    }
}
