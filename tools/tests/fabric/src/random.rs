//! Seeded random moduli, operands, programs and commands.

use num_bigint::{BigUint, RandBigInt};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compiler::{power_of_two, word};
use scotopic_isa::{
    Arithmetic, Base, CALL_DEPTH, Call, Command, Config, DATA_WORDS, Destination, Finish, Instruction, MAX_SCALE,
    Operand, Operation, Source, Width,
};

use crate::PAYLOAD_BEATS;

pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Odd moduli: the largest and smallest that fill the word, a random one that does, a shorter one, and 3.
pub fn moduli(rng: &mut impl Rng, width: Width) -> [BigUint; 5] {
    let mut odd = |bits: usize| rng.gen_biguint(bits as u64) | power_of_two(bits - 1) | power_of_two(0);
    let bits = width.bits();
    [power_of_two(bits) - 1u8, power_of_two(bits - 1) + 1u8, odd(bits), odd(bits - 2), BigUint::from(3u8)]
}

pub fn modulus_rows(width: Width, p: &BigUint) -> Vec<Vec<u64>> {
    scotopic_compiler::modulus_rows(width, p).chunks(width.limbs()).map(Vec::from).collect()
}

/// Words at the ends of the field, and past them.
pub fn edges(width: Width, p: &BigUint) -> [Vec<u64>; 8] {
    let (ones, bits) = (|bits| power_of_two(bits) - 1u8, width.bits());
    [ones(0), ones(1), p - 1u8, p >> 1, p.clone(), ones(bits / 2), power_of_two(bits - 1), ones(bits)]
        .map(|value| word(width, &value))
}

/// A mix of edges, residues, any words, and long runs of ones that try the carry chains.
pub fn words(rng: &mut impl Rng, width: Width, p: &BigUint, count: usize) -> Vec<Vec<u64>> {
    let (edges, bits) = (edges(width, p), width.bits());
    let mut one = || match rng.gen_range(0..6) {
        0 | 1 => edges.choose(rng).unwrap().clone(),
        2 | 3 => word(width, &rng.gen_biguint_below(p)),
        4 => (0..width.limbs()).map(|_| rng.r#gen()).collect(),
        _ => word(width, &((power_of_two(rng.gen_range(1..=bits)) - 1u8) << rng.gen_range(0..bits / 2))),
    };
    (0..count).map(|_| one()).collect()
}

/// The habits of one routine. They vary, so that each kind of stall has routines in which it is common.
struct Style {
    /// Operands come from this many words, and fewer words mean more hazards.
    span: usize,
    /// Of add, sub, keep, reduce, shift and flush.
    weights: [u32; 6],
}

impl Style {
    fn new(rng: &mut impl Rng) -> Style {
        let mut weights = [(); 6].map(|()| *[0, 1, 1, 8].choose(rng).unwrap());
        *weights.choose_mut(rng).unwrap() += 1;
        Style { span: *[3, 24, 200, DATA_WORDS, DATA_WORDS].choose(rng).unwrap(), weights }
    }

    fn operand(&self, rng: &mut impl Rng) -> Operand {
        let base = *[Base::Absolute, Base::X, Base::Y, Base::Z].choose(rng).unwrap();
        Operand { base, offset: rng.gen_range(0..self.span) as u16 }
    }

    fn arithmetic(&self, rng: &mut impl Rng) -> Instruction {
        let largest = MAX_SCALE as i8;
        let any = rng.gen_range(-largest..=largest);
        let scale = *[1, -1, largest, -largest, 0, any, any, any].choose(rng).unwrap();
        let mac = |finish| Operation::Mac { scale, finish };
        let [keep, reduce, shift, flush] = [Finish::Keep, Finish::Reduce, Finish::Shift, Finish::Flush].map(mac);
        let choices: Vec<_> =
            [Operation::Add, Operation::Sub, keep, reduce, shift, flush].into_iter().zip(self.weights).collect();
        let operation = choices.choose_weighted(rng, |choice| choice.1).unwrap().0;
        let dst = if operation == keep { Operand::at(0) } else { self.operand(rng) };
        Instruction::Arithmetic(Arithmetic { operation, dst, a: self.operand(rng), b: self.operand(rng) })
    }

    fn call(&self, rng: &mut impl Rng, routine: &Routine, budget: usize) -> Call {
        let count = rng.gen_range(1..=(budget / routine.steps).clamp(1, 5)) as u16;
        Call { target: routine.entry, bases: [(); 3].map(|()| self.operand(rng)), count }
    }
}

struct Routine {
    entry: u16,
    /// The instructions that one pass executes.
    steps: usize,
}

/// Routines that call each other as deeply as a core allows.
pub struct Program {
    pub instructions: Vec<Instruction>,
    routines: Vec<Routine>,
}

impl Program {
    /// More than any program's length.
    pub const ROOM: usize = 1024;

    /// A program to be loaded at `origin`.
    pub fn new(rng: &mut impl Rng, origin: usize) -> Program {
        let mut program = Program { instructions: Vec::new(), routines: Vec::new() };
        for _ in 0..CALL_DEPTH {
            program.add_routine(rng, origin);
        }
        program
    }

    fn add_routine(&mut self, rng: &mut impl Rng, origin: usize) {
        let style = Style::new(rng);
        let length = *[0, 1, 2, 10, 40, 100].choose(rng).unwrap();
        let mut body: Vec<_> = (0..length).map(|_| style.arithmetic(rng)).collect();
        let mut steps = length + 1;
        let others = self.routines.iter().filter(|routine| routine.steps < 60 && rng.r#gen()).collect::<Vec<_>>();
        for callee in self.routines.last().into_iter().chain(others) {
            let call = style.call(rng, callee, 100);
            steps += 1 + callee.steps * usize::from(call.count);
            body.insert(rng.gen_range(0..=body.len()), Instruction::Call(call));
        }
        body.push(Instruction::Ret { strides: [(); 3].map(|()| rng.gen_range(0..style.span) as u16) });
        self.routines.push(Routine { entry: (origin + self.instructions.len()) as u16, steps });
        self.instructions.extend(body);
    }

    pub fn call(&self, rng: &mut impl Rng) -> Call {
        let routine = self.routines.choose(rng).unwrap();
        Style::new(rng).call(rng, routine, 400)
    }
}

/// One core, all of them, or any other set.
pub fn cores(rng: &mut impl Rng, config: Config) -> u32 {
    let all = u32::MAX >> (32 - config.cores);
    [1 << rng.gen_range(0..config.cores), all, rng.gen_range(1..=all)][rng.gen_range(0..3)]
}

/// A sound copy between DDR, the global memory and the data memories.
pub fn copy(rng: &mut impl Rng, config: Config) -> Command {
    loop {
        let longest = *[1, 4, 30, 30, 400].choose(rng).unwrap();
        let rows = rng.gen_range(1..=longest);
        // A memory's first and last rows come up often.
        let mut place = |size: usize, used: usize| {
            let any = rng.gen_range(0..=size - used);
            *[0, size - used, any, any, any].choose(rng).unwrap() as u32
        };
        let [(ddr, global, address), (to_ddr, to_global, to_data)] = [(); 2].map(|()| {
            (
                place(PAYLOAD_BEATS as usize, rows * config.width.beats()),
                place(config.global_words, rows),
                place(DATA_WORDS, rows),
            )
        });
        let data = Source::Data { core: rng.gen_range(0..config.cores) as u8, address };
        let from = *[Source::Zero, Source::Ddr(ddr), Source::Ddr(ddr), Source::Global(global), data, data]
            .choose(rng)
            .unwrap();
        let data = Destination::Data { cores: cores(rng, config), address: to_data };
        let to = *[Destination::Ddr(to_ddr), Destination::Global(to_global), data].choose(rng).unwrap();
        if let Some(command) = Command::decode(Command::Copy { from, to, length: rows as u16 }.encode()) {
            return command;
        }
    }
}
