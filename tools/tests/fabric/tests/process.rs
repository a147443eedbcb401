//! The Verilator process as a program: its refusals, its waveforms and its ways of ending.

use std::fs;
use std::process::{Command, Stdio};

use scotopic_fabric_tests::{Twins, WINDOW_BEATS, built, spawn};
use scotopic_isa::{Call, Instruction, Operand};

#[test]
#[ignore = "needs make build"]
fn bad_arguments_are_refused_with_their_cause() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("ddr"), [0; 4096]).unwrap();
    fs::write(directory.path().join("empty"), []).unwrap();
    let cases = [
        ("fabric", "", "usage"),
        ("fabric", "--ddr", "usage"),
        ("fabric", "--ddr ddr --fast yes", "usage"),
        ("fabric", "--ddr missing", "cannot open missing"),
        ("fabric", "--ddr empty", "too short"),
        ("fabric", "--ddr ddr --stall-seed 1x", "whole number"),
        ("fabric", "--ddr ddr --trace out.fst", "fabric-traced"),
        ("fabric-traced", "--ddr ddr --trace missing/out.fst", "cannot write missing/out.fst"),
    ];
    for (program, arguments, cause) in cases {
        let mut command = Command::new(built(&format!("small/{program}")));
        command.args(arguments.split_whitespace()).current_dir(&directory).stdin(Stdio::null());
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
#[ignore = "needs make build"]
fn beside_the_registers_a_read_gives_zero_and_a_write_does_nothing() {
    let Twins { rtl, .. } = &mut Twins::new("small", None);
    for (offset, refused) in [(0x0c, false), (0xffc, false), (2, true), (0x1000, true)] {
        let reply = rtl.request(0, offset, 0).unwrap();
        assert_eq!((reply.data, reply.failed), (0, refused), "reading at {offset:#x}");
        rtl.request(1, offset, u64::MAX).unwrap();
        assert_eq!(rtl.read("window_beats").unwrap(), WINDOW_BEATS);
    }
}

#[test]
#[ignore = "needs make build"]
fn the_traced_build_completes_its_waveform_when_its_pipe_closes() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("ddr"), [0; 4096]).unwrap();
    let mut command = Command::new(built("small/fabric-traced"));
    let mut process = spawn(command.args(["--ddr", "ddr", "--trace", "out.fst"]).current_dir(&directory));
    let cycles = process.write("job_submit", 1).unwrap().cycles;
    assert!(process.child.wait().unwrap().success());

    // An FST file opens with a block type, a length, a start time and an end time. The last is written on closing.
    let waveform = fs::read(directory.path().join("out.fst")).unwrap();
    assert!(u64::from_be_bytes(waveform[17..25].try_into().unwrap()) > 2 * cycles);
}

#[test]
#[ignore = "needs make build"]
fn a_long_wait_ends_when_nobody_is_left_to_hear_the_reply() {
    let twins = &mut Twins::new("small", None);
    let call = |target| Call { target, bases: [Operand::at(0); 3], count: 1 }.times(Call::MAX_COUNT);
    let ret = Instruction::Ret { strides: [0; 3] };
    twins.load_program(1, 0, &[Instruction::Call(call(2)), ret, Instruction::Call(call(4)), ret, ret]);
    let commands = twins.stage(&[scotopic_isa::Command::Run { cores: 1, call: call(0) }]);
    twins.submit(commands, u32::MAX);
    twins.rtl.send(2, 0, 0).unwrap();
    twins.rtl.child.stdout = None;
    assert!(twins.rtl.child.wait().unwrap().success());
}
