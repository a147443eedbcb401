//! Transfers overlap each other and the kernels, and leave what they would leave one after another.

use rand::Rng;
use rand::seq::SliceRandom;
use scotopic_fabric_tests::Twins;
use scotopic_fabric_tests::random::{self, seeded};
use scotopic_isa::{
    Arithmetic, Call, Command, DATA_WORDS, Destination, Finish, Instruction, Operand, Operation, Source,
};

/// The kernel keeps to the lower half of its memory, and fills go to the upper.
const HALF: usize = DATA_WORDS / 2;

/// Gives every core data, and a kernel that writes a result in about a third of its cycles.
fn prepare(twins: &mut Twins, seed: u64) -> Call {
    let (rng, cores, width) = (&mut seeded(seed), twins.all_cores(), twins.config.width);
    let p = &random::moduli(rng, width)[2];
    let operations = [Operation::Add, Operation::Sub, Operation::Mac { scale: 3, finish: Finish::Reduce }];
    let mut program: Vec<_> = (0..300)
        .map(|_| {
            let [dst, a, b] = [(); 3].map(|()| Operand::at(rng.gen_range(0..HALF)));
            Instruction::Arithmetic(Arithmetic { operation: *operations.choose(rng).unwrap(), dst, a, b })
        })
        .collect();
    program.push(Instruction::Ret { strides: [0; 3] });
    twins.load_program(cores, 0, &program);
    twins.load_words(Destination::Modulus { cores, address: 0 }, &random::modulus_rows(width, p));
    twins.load_words(Destination::Data { cores, address: 0 }, &random::words(rng, width, p, DATA_WORDS));
    twins.write(0, random::words(rng, width, p, 4 * DATA_WORDS).concat().as_chunks().0);
    Call { target: 0, bases: [Operand::at(0); 3], count: 4 }
}

#[test]
#[ignore = "needs make build"]
fn filling_a_running_core_loses_no_row_and_no_result() {
    for (config, stalls) in [("small", Some(1)), ("small", None), ("zcu102-384", None)] {
        let (twins, rng) = (&mut Twins::new(config, stalls), &mut seeded(1));
        let call = prepare(twins, 1);
        let mut commands = vec![Command::Run { cores: 1, call }, Command::Run { cores: 2, call }];
        commands.extend((0..8).map(|part| Command::Fill {
            from: rng.gen_range(0..1000),
            cores: rng.gen_range(1..4),
            address: (HALF + part * HALF / 8) as u32,
            length: (HALF / 8) as u16,
        }));
        let (alone, filled) = (twins.run(&commands[..2]), twins.run(&commands));
        twins.assert_same_memories();
        assert!(stalls.is_some() || filled.rtl.cycles < alone.rtl.cycles + 8, "{filled:?} against {alone:?}");
    }
}

#[test]
#[ignore = "needs make build"]
fn a_fill_takes_the_cycles_that_the_kernel_leaves() {
    let twins = &mut Twins::new("small", None);
    let run = Command::Run { cores: 1, call: prepare(twins, 2) };
    let fill = Command::Fill { from: 0, cores: 1, address: HALF as u32, length: HALF as u16 };
    twins.run(&[[run].as_slice(), &[fill; 8]].concat()).assert_within_two_percent();
}

#[test]
#[ignore = "needs make build"]
fn copies_through_the_same_beats_keep_their_order_on_all_ports() {
    for seed in 0..6 {
        let (twins, rng) = (&mut Twins::new("small", (seed > 0).then_some(seed)), &mut seeded(seed));
        prepare(twins, seed);
        let commands: Vec<_> = (0..400)
            .map(|_| {
                let (beat, core, address) = (rng.gen_range(0..300), rng.gen_range(0..2), rng.gen_range(0..100));
                let load = (Source::Ddr(beat), Destination::Data { cores: 1 << core, address });
                let (from, to) =
                    if rng.r#gen() { load } else { (Source::Data { core, address }, Destination::Ddr(beat)) };
                Command::Copy { from, to, length: rng.gen_range(1..30) }
            })
            .collect();
        let outcome = twins.run(&commands);
        twins.assert_same_memories();
        if seed == 0 {
            outcome.assert_within_two_percent();
        }
    }
}

#[test]
#[ignore = "needs make build"]
fn a_transfer_moves_a_row_in_each_cycle_and_a_load_overlaps_a_store() {
    let twins = &mut Twins::new("zcu102-384", None);
    let length = DATA_WORDS as u16;
    let load = Command::Copy { from: Source::Ddr(0), to: Destination::Data { cores: 1, address: 0 }, length };
    let store = Command::Copy { from: Source::Data { core: 1, address: 0 }, to: Destination::Ddr(4096), length };
    for command in [load, store] {
        let outcome = twins.run(&[command; 4]);
        assert!(outcome.rtl.cycles < 4 * 1024 + 300, "{outcome:?}");
    }
    // At 256 bits a row is two beats, so DDR's three beats a cycle carry a row and a half.
    let outcome = Twins::new("small", None).run(&[[load, store]; 4].concat());
    assert!(outcome.rtl.cycles < 8 * 1024 * 4 / 5, "{outcome:?}");
    outcome.assert_within_two_percent();
}
