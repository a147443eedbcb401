use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_isa::{Call, Command, Destination, Instruction, Operand, Source};

#[test]
fn instructions_have_these_encodings_and_this_text() {
    let cases = [
        (0x0001_8580_2401_c031, "mac -5 * x[1] * y[2], reduce z[3]"),
        (0x0000_0200_7006_0001, "mac 2 * [6] * [7]"),
        (0x0000_0000_3002_0012, "add [1], [2], [3]"),
        (0x0000_0040_03ff_c003, "sub z[0], [1023], x[0]"),
        (0x0000_5900_0402_0006, "index x[2], 9, x, z"),
        (0x0030_64c0_c800_0094, "call 100, [9], y[0], z[12], 3"),
        (0x0000_003f_f00c_0005, "ret 0, 12, 1023"),
    ];
    for (bits, text) in cases {
        let instruction = Instruction::decode(bits).unwrap();
        assert_eq!((instruction.encode(), instruction.to_string().as_str()), (bits, text));
    }
    // No opcode, an unknown one, a reserved bit, a keep with a destination, and a count of zero.
    for bits in [0, 7, 1 << 40 | 2, 0x11, 4] {
        assert_eq!(Instruction::decode(bits), None, "{bits:#x}");
    }
}

#[test]
fn commands_survive_encoding_and_any_other_bits_are_refused_or_read_whole() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let commands = [
        Command::Copy {
            from: Source::Ddr(1 << 27),
            to: Destination::Program { cores: u32::MAX, address: 7 },
            length: 9,
        },
        Command::Copy { from: Source::Data { core: 31, address: 3 }, to: Destination::Global(5), length: u16::MAX },
        Command::Copy { from: Source::Zero, to: Destination::Ddr(0), length: 1 },
        Command::Run { cores: 5, call: Call { target: 4095, bases: [Operand::at(1023); 3], count: 4095 } },
    ];
    for command in commands {
        assert_eq!(Command::decode(command.encode()), Some(command));
        for _ in 0..2000 {
            let mut beat = command.encode();
            (0..2).for_each(|_| beat[rng.gen_range(0..2)] ^= 1 << rng.gen_range(0..64));
            assert!(Command::decode(beat).is_none_or(|decoded| decoded.encode() == beat));
        }
    }
    let to_itself = Destination::Data { cores: 0b110, address: 0 };
    let illegal = [(Source::Ddr(0), Destination::Ddr(8)), (Source::Data { core: 1, address: 0 }, to_itself)];
    for (from, to) in illegal {
        assert_eq!(Command::decode(Command::Copy { from, to, length: 1 }.encode()), None);
    }
}
