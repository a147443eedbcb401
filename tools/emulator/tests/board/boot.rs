//! The firmware with no shim under it, entered as a board's loaders enter it.

use std::io::Read;
use std::process::{Command, Stdio};

use defmt_decoder::Table;
use scotopic_provision::CardFile;
use scotopic_testing::direct::{efuses, provision};

use crate::elf::{Firmware, bytes_of, file_of};

/// QEMU's cycles never vary, so a boot ends here: after the card, the eFUSEs, the timer's interrupt and SIMD code have
/// worked.
const NO_NOISE: &str = "the noise source failed its repetition count test";

/// A machine, and instructions that leave it as a loader may.
struct Loader(&'static str, &'static [u32]);

/// The vendor's first-stage loader traps SIMD instructions, and takes the interrupts to EL3.
const FIRST_STAGE: Loader =
    Loader("secure=on,virtualization=on", &[0xd280_8000, 0xd51e_1140, 0xd281_81c0, 0xd51e_1100]);
/// Reset leaves EL2's traps unknown. Here they catch SIMD instructions, the counters and WFI.
const MONITOR: Loader =
    Loader("virtualization=on", &[0x9280_0000, 0xd51c_1140, 0xd284_0000, 0xd51c_1100, 0xd280_0c00, 0xd51c_1120]);

/// The error that ends a boot.
fn last_words(firmware: &Firmware, Loader(machine, instructions): Loader, has_card: bool) -> String {
    // mov x0, #0x200000; br x0
    let (loader, elf) =
        (file_of(&bytes_of(&[instructions, &[0xd2a0_0400, 0xd61f_0000]].concat())), file_of(&firmware.0));
    let folder = tempfile::tempdir().unwrap();
    let card = folder.path().join("card");
    scotopic_store::write_partition_table(&mut CardFile::create(&card).unwrap()).unwrap();
    provision(Box::new(CardFile::open(&card).unwrap())).unwrap();

    let mut qemu = Command::new("timeout");
    qemu.args(["120", "qemu-system-aarch64", "-nodefaults", "-no-user-config", "-display", "none", "-nic", "none"]);
    qemu.args(["-machine", &format!("xlnx-zcu102,{machine}"), "-m", "4G", "-serial", "stdio"]);
    qemu.args(["-icount", "shift=0,sleep=off", "-device", &format!("loader,file={}", elf.path().display())]);
    qemu.args(["-device", &format!("loader,addr=0x100000,cpu-num=0,file={}", loader.path().display())]);
    let rows = file_of(&Vec::from_iter(
        (0..1024).map(|place| if place / 32 == 1 { efuses(0).0[(place % 32) ^ 3] } else { 0 }),
    ));
    qemu.args(["-drive", &format!("if=pflash,index=3,format=raw,file={}", rows.path().display())]);
    if has_card {
        qemu.args(["-drive", &format!("if=sd,index=1,format=raw,file={}", card.display())]);
    }
    let mut qemu = qemu
        .env("QEMU_AUDIO_DRV", "none")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();

    let table = Table::parse(&firmware.0).unwrap().unwrap();
    let mut decoder = table.new_stream_decoder();
    let error = std::io::BufReader::new(qemu.stdout.take().unwrap()).bytes().find_map(|byte| {
        decoder.received(&[byte.unwrap()]);
        let frame = decoder.decode().ok().filter(|frame| frame.level().is_some_and(|level| level.as_str() == "error"));
        Some(frame?.display_message().to_string())
    });
    _ = rustix::process::kill_process(rustix::process::Pid::from_child(&qemu), rustix::process::Signal::TERM);
    qemu.wait().unwrap();
    error.expect("the firmware logs why it stops")
}

#[test]
#[ignore = "needs make build"]
fn it_starts_from_either_loader() {
    for (loader, end) in [(FIRST_STAGE, NO_NOISE), (MONITOR, "cannot be read under Trusted Firmware")] {
        let error = last_words(&Firmware::read(), loader, true);
        assert!(error.contains(end), "{error}");
    }
}

#[test]
#[ignore = "needs make build"]
fn it_names_a_missing_card() {
    let error = last_words(&Firmware::read(), FIRST_STAGE, false);
    assert!(error.contains("none is inserted"), "{error}");
}

#[test]
#[ignore = "needs make build"]
fn a_stray_access_stops_it_with_a_report() {
    let cases: [(&[u32], _); _] = [
        // A push in an endless loop runs off the stack's end.
        (&[0xf81f_0fe0, 0x17ff_ffff], "syndrome 0x9600004e, address 0x9ffff0"),
        // A store to the return address finds the code read-only.
        (&[0xb900_03c0], "syndrome 0x9600004e"),
        // A jump to the stack finds it not executable.
        (&[0x9100_03e0, 0xd61f_0000], "syndrome 0x8600000e"),
    ];
    for (words, report) in cases {
        let mut firmware = Firmware::read();
        firmware.patch(firmware.start_of("give_lines"), words);
        let error = last_words(&firmware, FIRST_STAGE, true);
        assert!(error.starts_with("exception at ") && error.contains(report), "{error}");
    }
}

#[test]
#[ignore = "needs make build"]
fn it_names_a_missing_cryptographic_extension() {
    // Such a chip has only CRC32 there, so each `mrs Xn, id_aa64isar0_el1` becomes `mov Xn, #0x10000`.
    let mut firmware = Firmware::read();
    let places = firmware.functions(|name| name.contains("has_cryptographic_extension")).remove(0).step_by(4);
    let reads = Vec::from_iter(places.filter(|&at| firmware.word(at) & !31 == 0xd538_0600));
    reads.into_iter().for_each(|at| firmware.patch(at, &[0xd2a0_0020 | firmware.word(at) & 31]));
    let error = last_words(&firmware, FIRST_STAGE, true);
    assert!(error.contains("cryptographic extension is disabled"), "{error}");
}
