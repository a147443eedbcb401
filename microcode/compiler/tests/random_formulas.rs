//! Compiled formulas on the simulator, against big integers.

use num_bigint::{BigUint, RandBigInt};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compiler::{Assembler, Image, word};
use scotopic_isa::{Beat, Call, Command, Config, Destination, Operand, Source, Status};
use scotopic_simulator::Machine;

const WORDS: usize = 6;
const X: usize = 500;

/// Runs the image on these words at `X`, and returns the words at `z`.
fn run(config: Config, image: &Image, input: &[u64], z: usize) -> Vec<u64> {
    let word_beats = config.width.beats();
    let beats = |limbs: &[u64]| limbs.as_chunks().0.to_vec();
    let program = image.program.chunks(2).map(|row| [row[0], row[row.len() - 1]]).collect();
    let loads: [(Vec<Beat>, _, _); 4] = [
        (beats(&image.modulus), word_beats, Destination::Modulus { cores: 1, address: 0 }),
        (beats(&image.constants), word_beats, Destination::Data { cores: 1, address: 0 }),
        (beats(input), word_beats, Destination::Data { cores: 1, address: X as u32 }),
        (program, 1, Destination::Program { cores: 1, address: 0 }),
    ];
    let (mut window, mut commands) = (vec![Beat::default(); WORDS * word_beats], Vec::new());
    for (beats, per_row, to) in loads {
        commands.push(Command::Copy {
            from: Source::Ddr(window.len() as u32),
            to,
            length: (beats.len() / per_row) as u16,
        });
        window.extend(beats);
    }
    commands.push(Command::Run { cores: 1, call: Call { target: 0, bases: [X, 0, z].map(Operand::at), count: 1 } });
    let from = Source::Data { core: 0, address: z as u32 };
    commands.push(Command::Copy { from, to: Destination::Ddr(0), length: WORDS as u16 });
    let first = window.len();
    window.extend(commands.into_iter().map(Command::encode));

    let mut machine = Machine::new(config, window.len());
    machine.window_mut().copy_from_slice(&window);
    assert_eq!(machine.run(first..window.len(), u32::MAX).0, Status::Done);
    machine.window()[..WORDS * word_beats].concat()
}

#[test]
fn random_formulas_give_their_values_in_place_and_apart() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for case in 0..600 {
        let config = Config::named(["small", "zcu102-384"][case % 2]).unwrap();
        let width = config.width;
        let p: BigUint = match case % 3 {
            // The largest prime of each width, a tiny one, and 2^255 - 19.
            0 => (BigUint::from(1u8) << width.bits()) - [189u16, 317][case % 2],
            1 => 1009u16.into(),
            _ => (BigUint::from(1u8) << 255) - 19u8,
        };
        let mut values: Vec<_> = (0..WORDS).map(|i| if i < 2 { &p - 1u8 } else { rng.gen_biguint_below(&p) }).collect();
        let mut results = Vec::new();
        let mut assembler = Assembler::new(width, p.clone());
        assembler.aliased_block("formula", [0; 3], |block| {
            let mut elements = block.load_array::<WORDS>(Operand::X).to_vec();
            for _ in 0..rng.gen_range(0..30) {
                let [i, j] = [(); 2].map(|()| rng.gen_range(0..elements.len()));
                let (a, b, u, v) = (elements[i], elements[j], &values[i], &values[j]);
                let (factor, constant) = (rng.gen_range(0..300u32) >> rng.gen_range(0..8), rng.gen_biguint_below(&p));
                let (element, value) = match rng.gen_range(0..9) {
                    0 | 1 => (a + b, u + v),
                    2 => (a - b, u + &p - v),
                    3 | 4 => (a * b, u * v),
                    5 => (a * -i64::from(factor), (&p - u) * factor),
                    6 => (a * block.constant(&constant), u * constant),
                    7 => (a.plain().read_as_plain() + block.integer(factor.into()), u + factor),
                    _ => (a.reduce(), u.clone()),
                };
                elements.push(element);
                values.push(value % &p);
            }
            results.extend((0..WORDS).map(|_| rng.gen_range(0..elements.len())));
            block.store_all(Operand::Z, results.iter().map(|&index| elements[index]));
        });
        let image = assembler.finish().unwrap();
        let montgomery = |index: usize| word(width, &((&values[index] << width.radix_bits()) % &p));
        let expected: Vec<_> = results.into_iter().flat_map(montgomery).collect();
        for z in [X, X + WORDS] {
            assert_eq!(
                run(config, &image, &Vec::from_iter((0..WORDS).flat_map(montgomery)), z),
                expected,
                "case {case}, z = {z}"
            );
        }
    }
}
