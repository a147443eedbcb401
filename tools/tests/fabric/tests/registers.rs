//! The register port: identity, the job queue, the interrupt and the counters.

use scotopic_fabric_tests::{COMMANDS_AT, LIMIT, Twins};
use scotopic_isa::{Command, Destination, Source, Status};

const FULL: u32 = 1;
const BUSY: u32 = 2;
const COMPLETED: u32 = 4;

fn clear(rows: u16) -> Command {
    Command::Copy { from: Source::Zero, to: Destination::Ddr(0), length: rows }
}

#[test]
#[ignore = "needs make build"]
fn the_fabric_reports_its_size() {
    for config in ["small", "zcu102", "zcu102-384", "zedboard"] {
        let Twins { rtl, config, .. } = &mut Twins::new(config, None);
        assert_eq!(rtl.read("id").unwrap().to_be_bytes(), *b"SCO3");
        assert_eq!(rtl.read("geometry").unwrap() as usize & 0xff_ffff, config.cores << 16 | config.width.bits());
        assert_eq!(rtl.read("global_words").unwrap() as usize, config.global_words);
    }
}

#[test]
#[ignore = "needs make build"]
fn queued_jobs_complete_in_order_and_a_full_queue_takes_no_more() {
    let twins = &mut Twins::new("small", Some(1));
    let depth = twins.rtl.read("geometry").unwrap() >> 24;
    twins.stage(&[clear(300); 8]);
    for commands in 1..=depth + 1 {
        // The second job times out, which must not touch the third.
        twins.submit(COMMANDS_AT..COMMANDS_AT + commands, if commands == 2 { 10 } else { LIMIT });
    }
    assert_eq!(twins.rtl.read("queue").unwrap(), FULL | BUSY);
    for commands in 1..=depth {
        let completion = twins.complete();
        let expected = if commands == 2 { (Status::Timeout, 0) } else { (Status::Done, commands) };
        assert_eq!((completion.status, completion.command), expected);
    }
    // A pop with nothing to pop is ignored.
    twins.rtl.write("completion_pop", 1).unwrap();
    assert_eq!(twins.rtl.read("queue").unwrap(), 0);
    twins.run(&[clear(1)]);
}

#[test]
#[ignore = "needs make build"]
fn the_interrupt_is_high_while_it_is_enabled_and_a_completion_waits() {
    let twins = &mut Twins::new("small", None);
    twins.rtl.write("interrupt_enable", 0).unwrap();
    let commands = twins.stage(&[clear(1)]);
    twins.submit(commands, LIMIT);
    let reply = twins.rtl.wait(0).unwrap();
    assert!(!reply.busy && !reply.interrupt);
    assert_eq!([twins.rtl.read("queue").unwrap(), twins.rtl.read("interrupt_level").unwrap()], [COMPLETED, 0]);
    assert!(twins.rtl.write("interrupt_enable", 1).unwrap().interrupt);
    assert_eq!(twins.rtl.read("interrupt_level").unwrap(), 1);
    assert!(!twins.rtl.write("completion_pop", 1).unwrap().interrupt);
}

#[test]
#[ignore = "needs make build"]
fn the_counters_and_the_clock_confirm_a_jobs_cycles_and_beats() {
    let twins = &mut Twins::new("small", Some(2));
    let read = Command::Copy { from: Source::Ddr(5), to: Destination::Global(0), length: 200 };
    let commands = twins.stage(&[read, clear(70)]);
    let counters =
        |twins: &mut Twins| ["busy_cycles", "read_beats", "write_beats"].map(|name| twins.rtl.counter(name).unwrap());
    let before = counters(twins);
    twins.submit(commands, LIMIT);
    let start = twins.rtl.wait(1).unwrap().cycles;
    let first_reading = twins.rtl.counter("busy_cycles").unwrap();
    assert!((0..10).all(|_| twins.rtl.counter("busy_cycles").unwrap() > first_reading));
    let elapsed = twins.rtl.wait(0).unwrap().cycles - start;
    let cycles = twins.complete().cycles;
    let after = counters(twins);
    assert!(cycles.abs_diff(elapsed) < 8, "{cycles} cycles reported, {elapsed} clocked");
    let beats = twins.config.width.beats() as u64;
    assert_eq!([0, 1, 2].map(|index| after[index] - before[index]), [cycles, 2 + 200 * beats, 70 * beats]);
}

#[test]
#[ignore = "needs make build"]
fn a_running_job_keeps_the_window_that_it_started_with() {
    let twins = &mut Twins::new("small", None);
    let commands = twins.stage(&[clear(100); 100]);
    twins.submit(commands, LIMIT);
    twins.rtl.write("window_beats", 0).unwrap();
    twins.rtl.write("window_base_high", 0x80).unwrap();
    assert_eq!(twins.complete().status, Status::Done);
}
