//! Prints how fast Verilator runs `zcu102` with every multiplier busy in every cycle.

use std::time::Instant;

use scotopic_fabric_tests::{LIMIT, Twins, random};
use scotopic_isa::{Arithmetic, Call, Command, DATA_WORDS, Destination, Finish, Instruction, Operand, Operation};

fn main() {
    let twins = &mut Twins::new("zcu102", None);
    let rng = &mut random::seeded(0);
    let width = twins.config.width;
    let (cores, p) = (twins.all_cores(), &random::moduli(rng, width)[2]);
    twins.load_words(Destination::Modulus { cores, address: 0 }, &random::modulus_rows(width, p));
    twins.load_words(Destination::Data { cores, address: 0 }, &random::words(rng, width, p, DATA_WORDS));

    // Sums of six products, as in a multiplication in Fp12.
    let products = (0..120).map(|index| {
        let (finish, dst) = if index % 6 == 5 { (Finish::Reduce, 512 + index) } else { (Finish::Keep, 0) };
        let [dst, a, b] = [dst, index, 128 + index].map(Operand::at);
        Instruction::Arithmetic(Arithmetic { operation: Operation::Mac { scale: 1, finish }, dst, a, b })
    });
    twins.load_program(cores, 0, &products.chain([Instruction::Ret { strides: [0; 3] }]).collect::<Vec<_>>());
    let call = Call { target: 0, bases: [Operand::at(0); 3], count: 2000 };
    let commands = twins.stage(&[Command::Run { cores, call }]);

    let start = Instant::now();
    twins.submit(commands, LIMIT);
    let cycles = twins.complete().cycles;
    println!("{cycles} cycles at {:.0} a second", cycles as f64 / start.elapsed().as_secs_f64());
}
