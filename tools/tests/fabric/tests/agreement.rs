//! Sound jobs leave the same memories in the RTL and in the simulator, after the same number of cycles.

use rand::Rng;
use rand::seq::SliceRandom;
use scotopic_fabric_tests::random::{self, Program, seeded};
use scotopic_fabric_tests::{Outcome, PAYLOAD_BEATS, Twins};
use scotopic_isa::{
    Arithmetic, Call, Command, DATA_WORDS, Destination, Finish, Index, Instruction, LANES, MODULUS_ROWS, Operand,
    Operation, PROGRAM_INSTRUCTIONS, Profile, Source,
};

const RETURN: Instruction = Instruction::Ret { strides: [0; 3] };

/// Gives every core a modulus, data and a program, and runs one job of random copies and runs.
fn random_job(twins: &mut Twins, seed: u64, commands: usize) -> Outcome {
    let rng = &mut seeded(seed);
    let (config, all) = (twins.config, twins.all_cores());
    let (width, moduli) = (config.width, random::moduli(rng, config.width));
    for cores in [all, random::cores(rng, config)] {
        let p = moduli.choose(rng).unwrap();
        twins.load_words(Destination::Modulus { cores, address: 0 }, &random::modulus_rows(width, p));
        twins.load_words(Destination::Data { cores, address: 0 }, &random::words(rng, width, p, DATA_WORDS));
    }
    let origin = rng.gen_range(0..PROGRAM_INSTRUCTIONS - Program::ROOM) & !1;
    let program = Program::new(rng, origin);
    twins.load_program(all, origin, &program.instructions);
    let payload = random::words(rng, width, &moduli[2], PAYLOAD_BEATS as usize / width.beats());
    twins.write(0, payload.concat().as_chunks().0);

    let mut command = || match rng.gen_range(0..3) {
        0 => Command::Run { cores: random::cores(rng, config), call: program.call(rng) },
        _ => random::copy(rng, config),
    };
    let outcome = twins.run(&(0..commands).map(|_| command()).collect::<Vec<_>>());
    twins.assert_same_memories();
    outcome
}

#[test]
#[ignore = "needs make build"]
fn random_jobs_agree_under_axi_stalls_and_from_a_random_power_up() {
    let mut total = Profile::default();
    for seed in 0..8 {
        let mut twins = Twins::new("small", Some(seed));
        for round in 0..5 {
            total += random_job(&mut twins, 100 * seed + round, 40).profile;
        }
    }
    let Profile { products, additions, reductions, fetch_stalls, operand_stalls, slot_stalls, .. } = total;
    let counts = [products, additions, reductions, fetch_stalls, operand_stalls, slot_stalls];
    assert!(counts.iter().all(|&count| count > 5000), "the programs miss a kind of work or stall: {total:?}");
}

#[test]
#[ignore = "needs make build"]
fn random_jobs_agree_on_the_whole_chip_at_both_widths() {
    for (config, seeds) in [("zcu102", 1), ("zcu102-384", 4), ("zedboard", 4)] {
        (1..=seeds).for_each(|seed| _ = random_job(&mut Twins::new(config, Some(seed)), seed, 60));
        random_job(&mut Twins::new(config, None), 2, 60).assert_within_two_percent();
    }
}

#[test]
#[ignore = "needs make build"]
fn random_jobs_take_the_simulators_cycles() {
    let mut twins = Twins::new("small", None);
    for seed in 1000..1010 {
        random_job(&mut twins, seed, 60).assert_within_two_percent();
    }
}

#[test]
#[ignore = "needs make build"]
fn each_command_has_the_overhead_that_isa_toml_states() {
    let mut twins = Twins::new("small", None);
    twins.load_program(1, 0, &[RETURN]);
    let call = Call { target: 0, bases: [Operand::at(0); 3], count: 1 };
    let (data, other) = (Source::Data { core: 0, address: 0 }, Destination::Data { cores: 2, address: 0 });
    let copies = [
        (Source::Zero, other),
        (Source::Global(0), other),
        (data, other),
        (data, Destination::Global(0)),
        (data, Destination::Ddr(0)),
        (Source::Global(0), Destination::Ddr(0)),
        (Source::Ddr(0), other),
        (Source::Ddr(0), Destination::Program { cores: 2, address: 0 }),
    ];
    let copies = copies.into_iter().flat_map(|(from, to)| [1, 40].map(|length| Command::Copy { from, to, length }));
    for command in copies.chain([Command::Run { cores: 1, call }]) {
        let Outcome { rtl, model_cycles, .. } = twins.run(&[command; 100]);
        assert_eq!(rtl.cycles, model_cycles, "{command:?}");
    }

    let mut twins = Twins::new("zcu102", None);
    twins.load_program(twins.all_cores(), 0, &[RETURN]);
    let runs: Vec<_> = (0..twins.config.cores).map(|core| Command::Run { cores: 1 << core, call }).collect();
    let Outcome { rtl, model_cycles, .. } = twins.run(&runs);
    assert_eq!(rtl.cycles, model_cycles, "runs that need not wait");
}

#[test]
#[ignore = "needs make build"]
fn every_pair_of_edge_operands_agrees_in_every_operation() {
    ["small", "zcu102-384"].into_iter().for_each(check_edges);
}

fn check_edges(config: &str) {
    let mut twins = Twins::new(config, Some(0));
    let width = twins.config.width;
    let macs = [Finish::Reduce, Finish::Shift, Finish::Flush]
        .into_iter()
        .flat_map(|finish| [1, -1, 127, -127].map(|scale| Operation::Mac { scale, finish }));
    let operations: Vec<_> = macs.chain([Operation::Add, Operation::Sub]).collect();
    for p in random::moduli(&mut seeded(0), width) {
        let edges = random::edges(width, &p);
        let mut program = Vec::new();
        for &operation in &operations {
            for pair in 0..edges.len().pow(2) {
                let [dst, a, b] =
                    [edges.len() + program.len(), pair / edges.len(), pair % edges.len()].map(Operand::at);
                program.push(Instruction::Arithmetic(Arithmetic { operation, dst, a, b }));
            }
        }
        program.push(RETURN);
        twins.load_program(1, 0, &program);
        twins.load_words(Destination::Modulus { cores: 1, address: 0 }, &random::modulus_rows(width, &p));
        twins.load_words(Destination::Data { cores: 1, address: 0 }, &edges);
        twins.run(&[Command::Run { cores: 1, call: Call { target: 0, bases: [Operand::at(0); 3], count: 1 } }]);
        twins.assert_same_memories();
    }
}

#[test]
#[ignore = "needs make build"]
fn the_accumulator_wraps_alike_and_each_run_starts_it_at_zero() {
    let mut twins = Twins::new("small", None);
    let width = twins.config.width;
    let p = &random::moduli(&mut seeded(0), width)[0];
    twins.load_words(Destination::Data { cores: 1, address: 0 }, &random::edges(width, p));
    // The modulus arrives from another core, a row at a time.
    twins.load_words(Destination::Data { cores: 2, address: 0 }, &random::modulus_rows(width, p));
    for address in 0..MODULUS_ROWS as u32 {
        let (from, to) = (Source::Data { core: 1, address }, Destination::Modulus { cores: 1, address });
        twins.run(&[Command::Copy { from, to, length: 1 }]);
    }

    let largest = Operand::at(7);
    let mac = |scale, finish, dst| {
        Instruction::Arithmetic(Arithmetic { operation: Operation::Mac { scale, finish }, dst, a: largest, b: largest })
    };
    let call = |target, x, count| Call { target, bases: [Operand::at(x); 3], count };
    for (index, scale) in [127, -127].into_iter().enumerate() {
        let sum = |count| Instruction::Call(call(0, 0, count));
        let keep = mac(scale, Finish::Keep, Operand::at(0));
        let [first, second, third] = [0, 1, 2].map(|word| mac(1, Finish::Shift, Operand::X + word));
        let reduce = mac(1, Finish::Reduce, Operand::X + 3);
        twins.load_program(1, 0, &[keep, RETURN, sum(200), first, second, third, sum(700), reduce, sum(1), RETURN]);
        twins.run(&[10, 20].map(|x| Command::Run { cores: 1, call: call(2, x + 100 * index, 1) }));
    }
    twins.assert_same_memories();
}

#[test]
#[ignore = "needs make build"]
fn a_copy_of_many_pages_fills_exactly_its_beats() {
    let mut twins = Twins::new("small", None);
    twins.write(0, &vec![[u64::MAX; 2]; PAYLOAD_BEATS as usize]);
    let length = (PAYLOAD_BEATS as usize / twins.config.width.beats() - 1) as u16;
    twins.run(&[Command::Copy { from: Source::Zero, to: Destination::Ddr(1), length }]).assert_within_two_percent();
    twins.assert_same_ddr();
}

#[test]
#[ignore = "needs make build"]
fn secret_offsets_move_the_same_operands_and_change_no_cycle() {
    // Each base has a range of its own, of elements of this many words.
    const ELEMENT: usize = 4;
    const BASES: [usize; 3] = [64, 384, 704];
    for (config, seed) in [("small", 0), ("small", 1), ("small", 2), ("zcu102-384", 3), ("zedboard", 4)] {
        let (mut twins, rng) = (Twins::new(config, None), &mut seeded(seed));
        let width = twins.config.width;
        let mut program = Vec::new();
        for _ in 0..200 {
            let (a, lane) = (Operand::at(rng.gen_range(0..8)), rng.gen_range(0..LANES as u8));
            program.push(Instruction::Index(Index { a, lane, bases: rng.r#gen() }));
            for _ in 0..rng.gen_range(0..8) {
                let mac = Operation::Mac { scale: rng.gen_range(-9..9), finish: Finish::Reduce };
                let operation = *[Operation::Add, Operation::Sub, mac].choose(rng).unwrap();
                let bases = [Operand::at(8), Operand::X, Operand::Y, Operand::Z];
                let [dst, a, b] = [(); 3].map(|()| *bases.choose(rng).unwrap() + rng.gen_range(0..ELEMENT));
                program.push(Instruction::Arithmetic(Arithmetic { operation, dst, a, b }));
            }
        }
        program.push(RETURN);
        twins.load_program(1, 0, &program);
        let p = &random::moduli(rng, width)[2];
        twins.load_words(Destination::Modulus { cores: 1, address: 0 }, &random::modulus_rows(width, p));
        let cycles = [1, 2, 64].map(|elements| {
            let mut words = random::words(rng, width, p, DATA_WORDS);
            for limb in words[..8].iter_mut().flatten() {
                // The bits of a lane above an address do not count.
                let mut lane = || (ELEMENT * rng.gen_range(0..elements) + DATA_WORDS * rng.gen_range(0..64)) as u64;
                *limb = (0..4).fold(0, |limb, _| limb << 16 | lane());
            }
            twins.load_words(Destination::Data { cores: 1, address: 0 }, &words);
            let call = Call { target: 0, bases: BASES.map(Operand::at), count: 1 };
            let Outcome { rtl, model_cycles, .. } = twins.run(&[Command::Run { cores: 1, call }]);
            twins.assert_same_memories();
            assert_eq!(rtl.cycles, model_cycles);
            rtl.cycles
        });
        assert_eq!(cycles, [cycles[0]; 3]);
    }
}
