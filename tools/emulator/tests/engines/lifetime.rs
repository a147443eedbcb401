//! Starting and stopping.

use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use scotopic_emulator::{Appliance, Engine, LogDestination, Options};
use scotopic_testing::{Target, Wire};

use crate::host::{Host, status};
use crate::rig::{TABLE, options, start};

on_both_engines!(a_port_is_held_until_the_appliance_is_dropped);

/// An orphan stays a zombie for as long as init likes.
fn has_ended(pid: Pid) -> bool {
    status(pid, "State").is_none_or(|state| state.starts_with('Z'))
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120));
        thread::sleep(Duration::from_millis(2));
    }
}

/// Starts a job that takes many minutes, and waits until the fabric is at it.
fn keep_busy(target: &Target, fabric: Pid) -> Wire {
    let switches = || status(fabric, "voluntary_ctxt_switches").unwrap().parse::<u32>().unwrap();
    let (mut wire, before) = (target.connect(), switches());
    wire.send(&format!("POST {TABLE}?bits=22"), 0, b"");
    eventually(|| switches() > before + 20);
    wire
}

#[test]
#[ignore = "needs make build"]
fn missing_parts_are_named() {
    let nowhere = env!("CARGO_TARGET_TMPDIR");
    let message = Host::start(&[("SCOTOPIC_BUILD_DIR", nowhere)]).says();
    assert!(message.contains(nowhere) && message.contains("run `make firmware-zynqmp`"), "{message}");
    assert!(Host::start(&[("PATH", nowhere)]).says().contains("needs qemu-system-aarch64"));
}

#[test]
#[ignore = "needs make build"]
fn no_signal_leaves_a_process_or_a_file_behind() {
    for (signal, busy) in [(Signal::TERM, true), (Signal::KILL, false), (Signal::KILL, true)] {
        let mut host = Host::start(&[]);
        let (target, children) = (host.target(), host.children());
        let _client = busy.then(|| keep_busy(&target, children[0]));
        for child in children {
            // Apart from what is inherited from this test, only devices have names.
            for entry in fs::read_dir(format!("/proc/{}/fd", child.as_raw_nonzero())).unwrap().flatten() {
                let Ok(target) = fs::read_link(entry.path()) else { continue };
                let inherited = fs::read_link(Path::new("/proc/self/fd").join(entry.file_name())).ok();
                assert!(!target.is_file() || inherited.as_ref() == Some(&target), "{target:?}");
            }
        }
        kill_process(Pid::from_child(&host.child), signal).unwrap();
        eventually(|| children.into_iter().all(has_ended));
    }
}

#[test]
#[ignore = "needs make build"]
fn the_death_of_either_child_is_reported_and_ends_the_other() {
    for (victim, text) in [(0, "Verilator with signal: 9"), (1, "QEMU ended with signal: 9")] {
        let mut host = Host::start(&[]);
        let (target, children) = (host.target(), host.children());
        let _client = keep_busy(&target, children[0]);
        kill_process(children[victim], Signal::KILL).unwrap();
        let message = host.says();
        assert!(message.contains(text), "{message}");
        assert!(children.into_iter().all(has_ended));
    }
}

fn a_port_is_held_until_the_appliance_is_dropped(engine: Engine) {
    let appliance = start(engine);
    let listen = appliance.address();
    let error = Appliance::start(Options { listen, ..options(engine) }).unwrap_err().to_string();
    assert!(error.contains(&format!("could not listen on {listen}")), "{error}");
    assert!(appliance.failure().is_none());
    drop(appliance);
    eventually(|| TcpListener::bind(listen).is_ok());
}

#[test]
fn bad_options_are_named() {
    let model = || options(Engine::Model);
    for (options, text) in [
        (Options { config: "zcu104".into(), ..model() }, "pynq-z2, small, zcu102"),
        (Options { megahertz: Some(99), ..model() }, "from 100 to 333 MHz, not 99"),
        (Options { megahertz: Some(150), ..model() }, "another clock needs the rtl engine"),
        (Options { listen: "0.0.0.0:0".parse().unwrap(), ..model() }, "not a loopback address"),
        (Options { firmware_log: Some(LogDestination::Stderr), ..model() }, "log needs the rtl engine"),
        (Options { waveform: Some("waves.fst".into()), ..model() }, "waveform needs the rtl engine"),
        (Options { engine: Engine::Rtl, listen: "[::1]:0".parse().unwrap(), ..model() }, "only on IPv4"),
    ] {
        let error = Appliance::start(options).unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
    }
}
