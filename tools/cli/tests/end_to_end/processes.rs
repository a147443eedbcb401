//! Private appliances and `serve`: what they write, and that they leave nothing behind.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use scotopic_emulator::Engine;
use scotopic_schemes::Curve;

use crate::authority::with_results;
use crate::rig::{Folder, Rig, Running, eventually};

on_both_engines!(a_private_appliance_leaves_nothing; long: a_stopped_server_leaves_nothing);

const SIGINT: i32 = 2;

impl Running {
    /// Signals this process alone; a terminal would also signal its children.
    fn stop(&mut self, folder: &Folder, signal: i32) {
        let kill = format!("kill -{signal} {}", self.0.id());
        assert!(folder.program("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(self.0.wait().unwrap().signal(), Some(signal));
    }
}

/// How many processes descend from commands run in `folder`, which their environment names.
fn processes(folder: &Folder) -> usize {
    let mark = format!("TMPDIR={}\0", folder.path("").components().as_path().display());
    let environments =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("environ")).ok());
    environments.filter(|environment| String::from_utf8_lossy(environment).contains(&mark)).count()
}

fn write_request(folder: &Folder) {
    let (keys, ciphertext) = with_results(Curve::PAPER, &[77], 100);
    folder.write("a.key", &keys[0]);
    folder.write("a.ct", ciphertext);
}

fn a_private_appliance_leaves_nothing(rig: &Rig) {
    write_request(rig);
    assert_eq!(rig.run(&format!("qf decrypt --key a.key a.ct --engine {}", rig.engine)).results(), [77]);
    assert_eq!(processes(rig), 0);
    assert_eq!(rig.list(), ["a.ct", "a.key"]);
}

fn a_stopped_server_leaves_nothing(rig: &Rig) {
    write_request(rig);
    for signal in [SIGINT, 9] {
        let before = fs::read_dir(rig.state()).unwrap().count();
        let (mut server, url) = rig.serve(&format!("--engine {}", rig.engine));
        assert_eq!(rig.run(&format!("qf decrypt --key a.key a.ct --appliance {url}")).results(), [77]);
        assert_eq!(processes(rig) > 1, rig.engine == Engine::Rtl);
        rig.run(&format!("serve --listen {}", url.trim_start_matches("https://"))).refused("in use");
        server.stop(rig, signal);
        eventually("the emulator's processes end", || processes(rig) == 0);
        assert_eq!(rig.list(), ["a.ct", "a.key"]);
        // SIGKILL leaves the secrets of an appliance that no longer exists.
        assert_eq!(fs::read_dir(rig.state()).unwrap().count() - before, if signal == SIGINT { 0 } else { 3 });
    }
}

#[test]
fn an_interrupted_table_build_leaves_nothing() {
    let folder = Folder::new();
    let mut build =
        Running(folder.command("table build --curve bn254-beuchat --bits 23 -o big.table").spawn().unwrap());
    let written = |name: &String| fs::metadata(folder.path(name)).is_ok_and(|file| file.len() > 0);
    eventually("the file is being written", || folder.list().iter().any(written));
    build.stop(&folder, SIGINT);
    assert_eq!(folder.list(), [""; 0]);
}

#[test]
#[ignore = "needs make build"]
fn the_rtl_engine_writes_its_log_and_a_kernels_waveform() {
    let folder = Folder::new();
    write_request(&folder);
    folder.run("key put a a.key --engine rtl --config small --firmware-log log").ok();
    let log = String::from_utf8(folder.read("log")).unwrap();
    assert!(log.contains("INFO"), "{log}");
    folder.write("idle.s", "ret");
    folder.run("microcode run idle.s --modulus 3 --engine rtl --config small --waveform waves.fst").ok();
    assert_is_whole(&folder.read("waves.fst"));
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_the_rtl_engine_writes_a_requests_waveform() {
    let folder = Folder::new();
    write_request(&folder);
    folder.run("key put a a.key --engine rtl --config small --waveform waves.fst").ok();
    assert_is_whole(&folder.read("waves.fst"));
}

/// An FST file opens with a header block of 329 bytes, whose end time is filled in on closing.
fn assert_is_whole(waves: &[u8]) {
    assert_eq!(waves[..9], [0, 0, 0, 0, 0, 0, 0, 1, 73]);
    assert!(u64::from_be_bytes(waves[17..25].try_into().unwrap()) > 1000);
}
