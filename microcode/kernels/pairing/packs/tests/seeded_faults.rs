//! Each static check refuses a pack with the fault that it looks for.

use scotopic_check::{CheckedPack, Error, Fault, Kernel, Pack, Purpose};
use scotopic_isa::{Arithmetic, Call, Finish, Index, Instruction, Operand, Operation, Status};

fn pack() -> Pack {
    scotopic_packs::find("bn254-beuchat", Purpose::Decryption).unwrap()
}

/// The fault found when `g1_check`, which reads six words at x and writes four at z, is this code after
/// three instructions that write the last three.
fn fault(body: impl Fn(u16) -> Vec<Instruction>) -> Option<Fault> {
    let mut pack = pack();
    let entry = pack.program.len() as u16;
    pack.routines.iter_mut().find(|routine| routine.name == "g1_check").unwrap().entry = entry;
    let start = [1, 2, 3].map(|word| mac(1, Finish::Reduce, Operand::Z + word, Operand::X));
    pack.program.extend(start.into_iter().chain(body(entry + 3)).map(Instruction::encode));
    match CheckedPack::new(pack) {
        Ok(_) => None,
        Err(Error::Kernel { kernel: Kernel::G1Check, fault, .. }) => Some(fault),
        Err(other) => panic!("{other}"),
    }
}

const RET: Instruction = Instruction::Ret { strides: [6, 0, 4] };

fn mac(scale: i8, finish: Finish, dst: Operand, a: Operand) -> Instruction {
    Instruction::Arithmetic(Arithmetic { operation: Operation::Mac { scale, finish }, dst, a, b: Operand::X })
}

fn call(target: u16, count: u16) -> Instruction {
    Instruction::Call(Call { target, bases: [Operand::X, Operand::Y, Operand::Z], count })
}

// `make formal` counts the lines that start with "passed" and "caught".
#[test]
fn every_built_in_kernel_passes() {
    for pack in scotopic_packs::all().map(|pack| CheckedPack::new(pack).unwrap()) {
        pack.purpose
            .kernels()
            .for_each(|kernel| println!("passed {} {} {}", pack.width.bits(), pack.curve, kernel.name()));
    }
}

#[test]
fn each_fault_is_found() {
    let (x, z) = (Operand::X, Operand::Z);
    let (keep, good) = (|scale| mac(scale, Finish::Keep, Operand::at(0), x), mac(1, Finish::Reduce, z, x + 2));
    let write = |dst| mac(1, Finish::Reduce, dst, x);
    let cases = [
        (vec![keep(-127), good, RET], None),
        (vec![keep(-127), keep(1), good, RET], Some(Fault::Overflow)),
        (vec![mac(1, Finish::Reduce, z, x + 6), RET], Some(Fault::UninitialisedRead)),
        (vec![mac(1, Finish::Reduce, z, z), RET], Some(Fault::UninitialisedRead)),
        (vec![mac(1, Finish::Reduce, z, Operand::at(40)), RET], Some(Fault::UninitialisedRead)),
        (vec![good, write(x), RET], Some(Fault::StrayWrite)),
        (vec![good, write(z + 4), RET], Some(Fault::StrayWrite)),
        (vec![good, write(Operand::at(Pack::ONE)), RET], Some(Fault::StrayWrite)),
        (vec![good, keep(1), RET], Some(Fault::OpenSum)),
        (vec![Instruction::Index(Index { a: x, lane: 0, bases: [true; 3] }), good, RET], Some(Fault::Index)),
        (vec![RET], Some(Fault::MissingResult)),
        (vec![good, Instruction::Ret { strides: [0; 3] }], Some(Fault::Strides)),
        (vec![good], Some(Fault::Stops(Status::BadInstruction))),
    ];
    for (body, expected) in cases {
        assert_eq!(fault(|_| body.clone()), expected, "{body:?}");
        expected.inspect(|fault| println!("caught a kernel that {fault}"));
    }
    assert_eq!(fault(|entry| vec![call(entry, 1)]), Some(Fault::Stops(Status::CallOverflow)));
    let endless = |entry| vec![call(entry + 2, 4000), RET, call(entry + 4, 4000), RET, RET];
    assert_eq!(fault(endless), Some(Fault::TooLong));
}

#[test]
fn a_pack_file_reads_back_and_a_cut_one_does_not() {
    let bytes = pack().to_bytes();
    assert_eq!(Pack::from_bytes(&bytes), Ok(pack()));
    assert!((0..bytes.len()).step_by(97).all(|length| Pack::from_bytes(&bytes[..length]).is_err()));
    assert_eq!(Pack::from_bytes(b"SCOTPACK\x02"), Err(Error::Version(2)));
}

#[test]
fn words_of_another_width_are_refused() {
    let spoilers: [fn(&mut Pack); 4] = [
        |pack| pack.width = scotopic_isa::Width::W384,
        |pack| pack.constants.push(0),
        |pack| pack.g2.clear(),
        |pack| pack.known_answer = Some(Vec::new()),
    ];
    for spoil in spoilers {
        let mut pack = pack();
        spoil(&mut pack);
        assert_eq!(CheckedPack::new(pack).err(), Some(Error::Malformed("its words are not of its width")));
    }
}
