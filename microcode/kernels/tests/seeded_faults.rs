//! Each static check refuses a pack with the fault that it looks for.

use scotopic_check::{CheckedPack, Error, Fault, Kernel, Pack};
use scotopic_curves::Curve;
use scotopic_isa::{Arithmetic, Call, Finish, Instruction, Operand, Operation, Status};

fn pack() -> Pack {
    Pack::clone(&scotopic_kernels::compile(&Curve::built_in()[0]).unwrap())
}

/// The fault found when `g1_check`, which reads three words at x and writes one at z, is this code.
fn fault(body: impl Fn(u16) -> Vec<Instruction>) -> Option<Fault> {
    let mut pack = pack();
    let entry = pack.program.len() as u16;
    pack.routines.iter_mut().find(|routine| routine.name == "g1_check").unwrap().entry = entry;
    pack.program.extend(body(entry).into_iter().map(Instruction::encode));
    match CheckedPack::new(pack) {
        Ok(_) => None,
        Err(Error::Kernel { kernel: Kernel::G1Check, fault, .. }) => Some(fault),
        Err(other) => panic!("{other}"),
    }
}

const RET: Instruction = Instruction::Ret { strides: [3, 0, 1] };

fn mac(scale: i8, finish: Finish, dst: Operand, a: Operand) -> Instruction {
    Instruction::Arithmetic(Arithmetic { operation: Operation::Mac { scale, finish }, dst, a, b: Operand::X })
}

fn call(target: u16, count: u16) -> Instruction {
    Instruction::Call(Call { target, bases: [Operand::X, Operand::Y, Operand::Z], count })
}

// `make formal` counts the lines that start with "passed" and "caught".
#[test]
fn every_built_in_kernel_passes() {
    for curve in Curve::built_in() {
        scotopic_kernels::compile(&curve).unwrap();
        for kernel in Kernel::ALL {
            println!("passed {} {}", curve.name, kernel.name());
        }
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
        (vec![mac(1, Finish::Reduce, z, x + 3), RET], Some(Fault::UninitialisedRead)),
        (vec![mac(1, Finish::Reduce, z, z), RET], Some(Fault::UninitialisedRead)),
        (vec![mac(1, Finish::Reduce, z, Operand::at(40)), RET], Some(Fault::UninitialisedRead)),
        (vec![good, write(x), RET], Some(Fault::StrayWrite)),
        (vec![good, write(z + 1), RET], Some(Fault::StrayWrite)),
        (vec![good, write(Operand::at(Pack::ONE)), RET], Some(Fault::StrayWrite)),
        (vec![good, keep(1), RET], Some(Fault::OpenSum)),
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
    assert_eq!(fault(endless), Some(Fault::Stops(Status::Timeout)));
}

#[test]
fn a_pack_file_reads_back_and_a_cut_one_does_not() {
    let bytes = pack().to_bytes();
    assert_eq!(Pack::from_bytes(&bytes), Ok(pack()));
    assert!((0..bytes.len()).step_by(97).all(|length| Pack::from_bytes(&bytes[..length]).is_err()));
    assert_eq!(Pack::from_bytes(b"SCOTPACK\x02"), Err(Error::Version(2)));
}

#[test]
fn a_curve_whose_loop_would_miss_small_points_is_refused() {
    let mut curve = Curve::built_in().remove(0);
    // With another loop count, some small factor of the cofactor soon divides the map's degree.
    let refused = (0..20_000).any(|_| {
        curve.t += 1;
        !scotopic_kernels::subgroup_test_is_sound(&curve)
    });
    assert!(refused);
    assert!(matches!(scotopic_kernels::compile(&curve), Err(scotopic_kernels::Error::SubgroupTest)));
}
