//! Every fault ends its job with the right status, and the next job works.

use std::collections::BTreeSet;

use rand::Rng;
use scotopic_fabric_tests::random::{self, Program, seeded};
use scotopic_fabric_tests::{COMMANDS_AT, LIMIT, Twins, WINDOW_BEATS};
use scotopic_isa::{
    Arithmetic, CALL_DEPTH, Call, Command, DATA_WORDS, Destination, Finish, Instruction, MODULUS_ROWS, Operand,
    Operation, PROGRAM_INSTRUCTIONS, PROGRAM_ROWS, Source, Status, Width,
};

const RETURN: Instruction = Instruction::Ret { strides: [0; 3] };

fn call(target: usize, count: usize) -> Call {
    Call { target: target as u16, bases: [Operand::at(0); 3], count: count as u16 }
}

fn arithmetic(operation: Operation) -> Instruction {
    Instruction::Arithmetic(Arithmetic { operation, dst: Operand::at(0), a: Operand::X, b: Operand::Y + 1 })
}

fn copy(from: Source, to: Destination, rows: usize) -> Command {
    Command::Copy { from, to, length: rows as u16 }
}

/// Computes on every core from freshly loaded memories, and compares everything.
fn assert_works(twins: &mut Twins) {
    let rng = &mut seeded(7);
    let (cores, width) = (twins.all_cores(), twins.config.width);
    let p = &random::moduli(rng, width)[2];
    let program = Program::new(rng, 0);
    twins.load_program(cores, 0, &program.instructions);
    twins.load_words(Destination::Modulus { cores, address: 0 }, &random::modulus_rows(width, p));
    twins.load_words(Destination::Data { cores, address: 0 }, &random::words(rng, width, p, DATA_WORDS));
    twins.load_words(Destination::Global(0), &random::words(rng, width, p, twins.config.global_words));
    assert!(twins.run(&[(); 4].map(|()| Command::Run { cores, call: program.call(rng) })).profile.products > 0);
    twins.assert_same_memories();
}

fn status_of(twins: &mut Twins, commands: &[Command]) -> Status {
    let commands = twins.stage(commands);
    twins.attempt(commands, LIMIT).rtl.status
}

#[test]
#[ignore = "needs make build"]
fn a_copy_may_reach_the_end_of_a_memory_and_no_further() {
    let twins = &mut Twins::new("small", Some(1));
    let (global, cores, rows) = (twins.config.global_words, 2, 3);
    for (past, on_chip, in_ddr) in [(1, Status::BadCommand, Status::OutsideWindow), (0, Status::Done, Status::Done)] {
        let at = |size: usize| (size - rows + past) as u32;
        let ddr = |beats: usize| WINDOW_BEATS - (beats - past) as u32;
        let cases = [
            (Source::Global(at(global)), Destination::Ddr(0), on_chip),
            (Source::Data { core: 0, address: at(DATA_WORDS) }, Destination::Ddr(0), on_chip),
            (Source::Zero, Destination::Global(at(global)), on_chip),
            (Source::Zero, Destination::Data { cores, address: at(DATA_WORDS) }, on_chip),
            (Source::Zero, Destination::Program { cores, address: at(PROGRAM_ROWS) }, on_chip),
            (Source::Zero, Destination::Modulus { cores, address: at(MODULUS_ROWS) }, on_chip),
            (Source::Ddr(ddr(rows * Width::W256.beats())), Destination::Global(0), in_ddr),
            (Source::Ddr(ddr(rows)), Destination::Program { cores, address: 0 }, in_ddr),
            (Source::Global(0), Destination::Ddr(ddr(rows * Width::W256.beats())), in_ddr),
        ];
        for (from, to, status) in cases {
            assert_eq!(status_of(twins, &[copy(from, to, rows)]), status, "{from:?} to {to:?}");
            assert_works(twins);
        }
    }
}

#[test]
#[ignore = "needs make build"]
fn a_job_must_stand_inside_the_window() {
    let twins = &mut Twins::new("small", Some(2));
    twins.write(WINDOW_BEATS - 1, &[copy(Source::Zero, Destination::Global(0), 1).encode()]);
    assert_eq!(twins.attempt(WINDOW_BEATS - 1..WINDOW_BEATS, LIMIT).rtl.status, Status::Done);
    assert_eq!(twins.attempt(0..0, LIMIT).rtl.status, Status::Done);
    for commands in [WINDOW_BEATS - 1..WINDOW_BEATS + 1, 0..u32::MAX, 1 << 28..(1 << 28) + 1, u32::MAX - 1..u32::MAX] {
        assert_eq!(twins.attempt(commands, LIMIT).rtl.status, Status::OutsideWindow);
    }
    // A first beat and a count whose sum wraps around to a beat inside the window.
    twins.rtl.write("job_commands", 3).unwrap();
    twins.rtl.write("job_submit", 1).unwrap();
    assert_eq!(twins.complete().status, Status::OutsideWindow);
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn a_refused_command_lets_earlier_ones_finish_and_later_ones_never_start() {
    let twins = &mut Twins::new("small", Some(3));
    assert_works(twins);
    twins.load_program(3, 0, &[arithmetic(Operation::Add), Instruction::Ret { strides: [1; 3] }]);
    let mut commands = vec![copy(Source::Zero, Destination::Global(0), 100); 200];
    commands[0] = Command::Run { cores: 3, call: call(0, 1000) };
    commands[1] = Command::Run { cores: 4, call: call(0, 1) };
    let commands = twins.stage(&commands);
    let completion = twins.attempt(commands, LIMIT).rtl;
    assert_eq!((completion.status, completion.command), (Status::BadCommand, 1));
    twins.assert_same_memories();
}

#[test]
#[ignore = "needs make build"]
fn every_flipped_bit_of_a_command_gets_the_simulators_verdict() {
    let twins = &mut Twins::new("small", Some(4));
    let (data, address) = (Source::Data { core: 0, address: 1 }, 0);
    let sound = [
        Command::Run { cores: 1, call: call(0, 1) },
        copy(Source::Zero, Destination::Modulus { cores: 1, address }, 1),
        copy(Source::Ddr(0), Destination::Program { cores: 2, address }, 2),
        copy(Source::Ddr(0), Destination::Global(0), 1),
        copy(Source::Global(0), Destination::Data { cores: 3, address }, 1),
        copy(data, Destination::Data { cores: 2, address }, 1),
        copy(data, Destination::Ddr(0), 1),
    ];
    twins.load_program(3, 0, &[RETURN; PROGRAM_INSTRUCTIONS]);
    let mut seen = BTreeSet::new();
    for command in sound {
        for bit in 0..128 {
            let mut beat = command.encode();
            beat[bit / 64] ^= 1 << (bit % 64);
            twins.write(COMMANDS_AT, &[beat]);
            seen.insert(twins.attempt(COMMANDS_AT..COMMANDS_AT + 1, LIMIT).rtl.status);
        }
        twins.assert_same_memories();
    }
    assert_eq!(seen, [Status::Done, Status::BadCommand, Status::OutsideWindow].into());
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn every_pair_of_spaces_gets_the_simulators_verdict() {
    let twins = &mut Twins::new("small", Some(5));
    let [sound, high] = copy(Source::Zero, Destination::Ddr(0), 1).encode();
    let mut done = 0;
    // Bits 4 to 9 hold the two spaces, and bits 32 up the cores.
    for (spaces, cores) in (0..64).flat_map(|spaces| (0..4).map(move |cores| (spaces, cores))) {
        twins.write(COMMANDS_AT, &[[sound & !(63 << 4) | spaces << 4 | cores << 32, high]]);
        done += usize::from(twins.attempt(COMMANDS_AT..COMMANDS_AT + 1, LIMIT).rtl.status == Status::Done);
    }
    assert_eq!(done, 32);
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn every_flipped_bit_of_an_instruction_gets_the_simulators_verdict() {
    let twins = &mut Twins::new("small", None);
    let macs = [Finish::Keep, Finish::Reduce].map(|finish| Operation::Mac { scale: 0, finish });
    let operations = macs.into_iter().chain([Operation::Add, Operation::Sub]).map(arithmetic);
    twins.load_program(1, 0, &[RETURN; PROGRAM_INSTRUCTIONS]);
    let mut seen = BTreeSet::new();
    for instruction in operations.chain([Instruction::Call(call(2, 1)), RETURN]) {
        for bit in 0..64 {
            twins.load_encoded(1, 0, &[instruction.encode() ^ 1 << bit, RETURN.encode()]);
            seen.insert(status_of(twins, &[Command::Run { cores: 1, call: call(0, 1) }]));
        }
    }
    assert_eq!(seen, [Status::Done, Status::BadInstruction, Status::CallOverflow].into());
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn calls_nest_to_the_limit_and_fetches_stop_at_the_last_instruction() {
    let twins = &mut Twins::new("small", Some(6));
    let nested = (1..=CALL_DEPTH).flat_map(|level| [Instruction::Call(call(2 * level, 1)), RETURN]);
    twins.load_program(1, 0, &nested.chain([RETURN]).collect::<Vec<_>>());
    assert_eq!(status_of(twins, &[Command::Run { cores: 1, call: call(0, 1) }]), Status::CallOverflow);
    assert_eq!(status_of(twins, &[Command::Run { cores: 1, call: call(2, 1) }]), Status::Done);

    let (add, last) = (arithmetic(Operation::Add), PROGRAM_INSTRUCTIONS - 2);
    let endings = [(add, Status::BadInstruction), (Instruction::Call(call(0, 1)), Status::BadInstruction)];
    twins.load_program(1, 0, &[RETURN]);
    for (ending, status) in endings.into_iter().chain([(RETURN, Status::Done)]) {
        twins.load_program(1, last, &[add, ending]);
        assert_eq!(status_of(twins, &[Command::Run { cores: 1, call: call(last, 2) }]), status);
    }
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn a_fault_in_one_core_stops_the_others() {
    let twins = &mut Twins::new("small", Some(7));
    let reduce = arithmetic(Operation::Mac { scale: 1, finish: Finish::Reduce });
    twins.load_program(1, 0, &[Instruction::Call(call(2, Call::MAX_COUNT)), RETURN, reduce, RETURN]);
    let commands = twins.stage(&[1, 2].map(|cores| Command::Run { cores, call: call(0, Call::MAX_COUNT) }));
    twins.submit(commands, u32::MAX);
    let completion = twins.complete();
    assert!(completion.status == Status::BadInstruction && completion.cycles < 2000, "{completion:?}");
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn a_time_out_may_strike_at_any_moment() {
    let twins = &mut Twins::new("small", Some(8));
    let rng = &mut seeded(8);
    for round in 0..40 {
        let program = Program::new(rng, 0);
        twins.load_program(3, 0, &program.instructions);
        let run = Command::Run { cores: 3, call: program.call(rng).times(Call::MAX_COUNT) };
        let mut commands: Vec<_> = (0..40).map(|_| random::copy(rng, twins.config)).collect();
        commands.insert(rng.gen_range(0..4), run);
        let commands = twins.stage(&commands);
        let limit = if round < 3 { round } else { rng.gen_range(0..1000) };
        let completion = twins.attempt(commands, limit).rtl;
        assert!(completion.status == Status::Timeout && completion.cycles < 10_000, "{completion:?}");
        twins.write(0, &vec![[0; 2]; COMMANDS_AT as usize]);
        assert_works(twins);
    }
}

#[test]
#[ignore = "needs make build"]
fn an_axi_error_in_a_fetch_a_read_or_a_write_is_a_bus_error() {
    let twins = &mut Twins::new("small", Some(9));
    let mut commands = vec![copy(Source::Zero, Destination::Global(0), 1); 50];
    commands[20] = copy(Source::Ddr(0), Destination::Global(0), 300);
    commands[49] = copy(Source::Global(0), Destination::Ddr(600), 300);
    for beat in [COMMANDS_AT, COMMANDS_AT + 13, COMMANDS_AT + 49, 0, 300, 599, 600, 900, 1199] {
        let commands = twins.stage(&commands);
        twins.rtl.fail_at(Some(Twins::address(beat))).unwrap();
        twins.submit(commands, LIMIT);
        assert_eq!(twins.complete().status, Status::BusError, "beat {beat}");
        twins.rtl.fail_at(None).unwrap();
        assert_works(twins);
    }

    // Nothing answers at these addresses.
    twins.rtl.write("window_base_high", 0x80).unwrap();
    twins.submit(0..1, LIMIT);
    assert_eq!(twins.complete().status, Status::BusError);
    twins.rtl.write("window_base_high", 0).unwrap();
    assert_works(twins);
}

#[test]
#[ignore = "needs make build"]
fn jobs_end_even_when_ddr_stops_answering() {
    let twins = &mut Twins::new("small", None);
    let commands = [copy(Source::Ddr(0), Destination::Global(0), 300), copy(Source::Zero, Destination::Ddr(0), 300)];
    // During the fetch, the read and the write.
    for cycles in [1, 150, 450] {
        let commands = twins.stage(&commands);
        twins.submit(commands.clone(), u32::MAX);
        assert!(twins.rtl.wait(cycles).unwrap().busy);
        twins.rtl.freeze_ddr(true).unwrap();
        twins.submit(commands, u32::MAX);
        assert_eq!([(); 2].map(|()| twins.complete().status), [Status::BusError; 2]);
        twins.rtl.freeze_ddr(false).unwrap();

        // The old copy ends before this job starts. The job then rewrites what that copy left.
        twins.wipe();
        assert_works(twins);
    }
}
