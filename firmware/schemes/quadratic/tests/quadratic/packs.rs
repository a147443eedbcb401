//! Packs that are loaded at run time.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};
use scotopic_check::{Fault, Kernel, Pack, Purpose};
use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_curves::{Curve as Parameters, Fp2, Relation};
use scotopic_isa::{
    Arithmetic, Beat, Call, Command, Config, DATA_WORDS, Destination, Instruction, Operand, Operation, Source, Status,
};
use scotopic_protocol::{Header, Pair, PairsView, SetupId};
use scotopic_quadratic::{Error, PointFault, PointName};
use scotopic_schemes::ark::ec::pairing::Pairing;
use scotopic_schemes::ark::ff::Field;
use scotopic_schemes::ark::{Bn254Beuchat, decode_gt, encode_gt};
use scotopic_schemes::qf::{Bounds, Function, MasterKey};
use scotopic_schemes::{Curve, oracle};
use scotopic_simulated::{Simulated, Tap, Tapped};

use crate::{Rig, accelerator, rng};

fn parameters() -> Parameters {
    Parameters::named(Curve::PAPER.name()).unwrap()
}

fn compiled(curve: &Parameters, relation: fn(&Parameters) -> Relation) -> Pack {
    Pack::clone(&scotopic_pairing_kernels::compile_pairing(curve, &relation(curve)).unwrap())
}

/// Let t be the Tate pairing on G2 x G1, and T the trace less one. The ate pairing a has a^(12 p^11) = t^L for
/// L = (T^12 - 1)/r (Hess, Smart and Vercauteren). The optimal one is t^m (a t)^-(1 - 2p + 3p^2), where m r is its
/// relation at p (Vercauteren). So the first is a known power of what arkworks gives.
#[test]
fn the_ate_pairing_is_the_power_of_the_optimal_one_that_theory_gives() {
    let (curve, accelerator) = (parameters(), accelerator("small"));
    let (p, r) = (BigInt::from(curve.p.clone()), BigInt::from(curve.r.clone()));
    let over = |a: BigInt, b: BigInt| a * b.modinv(&r).unwrap();
    let ate = over(((curve.trace() - 1u8).pow(12) - 1) / &r, 12 * p.pow(11));
    let m = (&curve.t * 6 + 2 + &p - p.pow(2) + p.pow(3)) / &r;
    let power = over(ate.clone(), m - (ate + 1) * (1 - 2 * &p + 3 * p.pow(2))).modpow(&1.into(), &r);

    let pack = accelerator.load_pack(&compiled(&curve, Relation::ate).to_bytes()).unwrap();
    let file = oracle::random_pairs(Curve::PAPER, 3, &mut rng(1)).unwrap();
    let (view, optimal) = (PairsView::parse(&file).unwrap(), oracle::pairings(&file).unwrap());
    let raise = |bytes: &Vec<u8>| {
        encode_gt(
            &decode_gt::<<Bn254Beuchat as Pairing>::TargetField>(bytes).unwrap().pow(power.magnitude().to_u64_digits()),
        )
    };
    assert!(accelerator.pairings(Some(&pack), &view).unwrap() == Vec::from_iter(optimal.iter().flat_map(raise)));
    assert!(accelerator.pairings(None, &view).unwrap() == optimal.concat(), "the built-in kernels must stay");

    let outside = Pair { g2: &oracle::outside_subgroup(Curve::PAPER), ..view.pairs().next().unwrap() };
    let refusal = accelerator
        .pairings(Some(&pack), &PairsView::parse(&PairsView::write(view.header(), &[outside]).unwrap()).unwrap());
    assert_eq!(refusal, Err(Error::Point { point: PointName::PairG2(0), fault: PointFault::OutsideSubgroup }));
}

/// In affine coordinates, which serve G1 too.
fn double(curve: &Parameters, [x, y]: &[Fp2; 2]) -> [Fp2; 2] {
    let mix = |a: &Fp2, b: &Fp2, scale: i32| {
        [0, 1].map(|i| curve.fp(BigInt::from(a[i].clone()) + scale * BigInt::from(b[i].clone())))
    };
    let square = curve.fp2_mul(x, x);
    let slope = curve.fp2_mul(&mix(&square, &square, 2), &curve.fp2_pow(&mix(y, y, 1), &(curve.p.pow(2) - 2u8)));
    let next = mix(&curve.fp2_mul(&slope, &slope), x, -2);
    let below = mix(&curve.fp2_mul(&slope, &mix(x, &next, -1)), y, -1);
    [next, below]
}

#[test]
fn a_parameter_file_alone_gives_a_bilinear_pairing() {
    let curve = Parameters::parse(include_str!("../../../../../examples/bn254-nogami.toml")).unwrap();
    let bytes = |parts: &[BigUint]| {
        Vec::from_iter(parts.iter().flat_map(|part| [part.to_bytes_le(), vec![0; 32]].concat().into_iter().take(32)))
    };
    let [x, y] = curve.g1.clone();
    let (p, minus_p) = (bytes(&curve.g1), bytes(&[x.clone(), &curve.p - &y]));
    let twice_p = bytes(&double(&curve, &[[x, BigUint::ZERO], [y, BigUint::ZERO]]).map(|[re, _]| re));
    let (q, twice_q) = (bytes(curve.g2.as_flattened()), bytes(double(&curve, &curve.g2).as_flattened()));
    let file = |pairs: &[(&Vec<u8>, &Vec<u8>)]| {
        let header = Header { curve: &curve.name, element_bytes: 32, setup: SetupId::UNKNOWN };
        PairsView::write(header, &Vec::from_iter(pairs.iter().map(|&(g1, g2)| Pair { g1, g2 }))).unwrap()
    };
    for (config, relation) in
        [("small", Relation::optimal_ate as fn(&_) -> _), ("small", Relation::ate), ("kv260-384", Relation::ate)]
    {
        let accelerator = accelerator(config);
        let pack = accelerator.load_pack(&compiled(&curve, relation).to_bytes()).unwrap();
        let three = file(&[(&twice_p, &q), (&p, &twice_q), (&p, &q)]);
        let values = accelerator.pairings(Some(&pack), &PairsView::parse(&three).unwrap()).unwrap();
        assert!(values[..384] == values[384..768] && values[..384] != values[768..]);
        let mut is_one = |count| {
            let pairs = file(&[(&p, &twice_q), (&minus_p, &q), (&minus_p, &q)][..count]);
            accelerator.check_product(Some(&pack), &PairsView::parse(&pairs).unwrap()).unwrap()
        };
        assert_eq!([1, 2, 3].map(&mut is_one), [false, false, true]);
        assert_eq!(
            accelerator.pairings(None, &PairsView::parse(&three).unwrap()),
            Err(Error::UnknownCurve(curve.name.clone()))
        );
    }
}

const RETURN: Instruction = Instruction::Ret { strides: [0; 3] };

fn call(target: usize, count: usize, x: Operand) -> Instruction {
    Instruction::Call(Call { target: target as u16, bases: [x, Operand::Y, Operand::Z], count: count as u16 })
}

/// The pack with its pairing replaced by code that is given its own address.
fn rewritten(code: fn(usize) -> Vec<Instruction>) -> Pack {
    let mut pack = compiled(&parameters(), Relation::optimal_ate);
    let entry = pack.routines.iter().find(|routine| routine.name == Kernel::Pairing.name()).unwrap().entry.into();
    // The pairing is the last routine, and its blocks stand before it.
    let code = code(entry - 8).into_iter().map(Instruction::encode);
    pack.program[entry - 8..].iter_mut().zip(code).for_each(|(old, new)| *old = new);
    pack.program[entry..][..2].copy_from_slice(&[call(entry - 8, 1, Operand::at(0)), RETURN].map(Instruction::encode));
    pack
}

/// Adds every word of the core to the result.
fn dump(at: usize) -> Vec<Instruction> {
    let add = Arithmetic { operation: Operation::Add, dst: Operand::Z, a: Operand::Z, b: Operand::X };
    vec![
        call(at + 2, DATA_WORDS, Operand::X),
        RETURN,
        Instruction::Arithmetic(add),
        Instruction::Ret { strides: [1, 0, 0] },
    ]
}

fn endless(at: usize) -> Vec<Instruction> {
    let mut code: Vec<_> =
        [2, 4, 6].into_iter().flat_map(|next| [call(at + next, Call::MAX_COUNT, Operand::X), RETURN]).collect();
    code.push(RETURN);
    code
}

#[test]
fn unsound_packs_are_refused_before_they_run() {
    let accelerator = accelerator("small");
    let before = accelerator.counts();
    let load = |pack: Pack| accelerator.load_pack(&pack.to_bytes()).err();
    for (code, expected) in [(dump as fn(_) -> _, Fault::UninitialisedRead), (endless, Fault::TooLong)] {
        let refusal = load(rewritten(code));
        assert!(
            matches!(refusal, Some(Error::Pack(scotopic_check::Error::Kernel { fault, .. })) if fault == expected),
            "{refusal:?}"
        );
    }
    for purpose in Purpose::BUILT_IN {
        assert_eq!(load(scotopic_packs::find("gofe-bn256", purpose).unwrap()), Some(Error::PackPurpose(purpose)));
    }
    let wide = compiled(&Parameters::named("bls12-381").unwrap(), Relation::ate);
    assert_eq!(load(wide), Some(Error::OtherWidth { curve: "bls12-381".into(), bits: 384 }));
    assert_eq!(accelerator.counts(), before);

    let mut wrong = compiled(&parameters(), Relation::optimal_ate);
    wrong.constants[8] ^= 1;
    assert_eq!(accelerator.load_pack(&wrong.to_bytes()).err(), Some(Error::PackTest));
}

/// Runs other code than the checker saw, as if it had missed a fault, and keeps what the window holds after each job.
#[derive(Default)]
struct Swapped {
    program: Option<Vec<u64>>,
    windows: Vec<Vec<Beat>>,
}

impl Tap for Swapped {
    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let Some(program) = &self.program else { return fabric.run(commands, cycle_limit) };
        for beat in fabric.read(commands.clone()).to_vec() {
            if let Some(Command::Copy { from: Source::Ddr(first), to: Destination::Program { .. }, length }) =
                Command::decode(beat)
            {
                let rows = first as usize..first as usize + usize::from(length);
                fabric.window(rows).as_flattened_mut()[..program.len()].copy_from_slice(program);
            }
        }
        let completion = fabric.run(commands, cycle_limit);
        self.windows.push(fabric.read(0..1 << 16).into());
        completion
    }
}

/// Runs the code as a pairing after `history`, and gives the outcome and the windows.
fn run_unchecked(code: fn(usize) -> Vec<Instruction>, history: fn(&Rig)) -> (Result<Vec<u8>, Error>, Vec<Vec<Beat>>) {
    let fabric = Tapped::<Swapped>::new(Config::named("small").unwrap());
    let accelerator = Rig::new(fabric);
    let pack = accelerator.load_pack(&compiled(&parameters(), Relation::optimal_ate).to_bytes()).unwrap();
    history(&accelerator);
    let swap = |program| accelerator.fabric(|tap: &mut Tapped<Swapped>| tap.program = program);
    swap(Some(rewritten(code).program));
    let file = oracle::random_pairs(Curve::PAPER, 2, &mut rng(1)).unwrap();
    let outcome = accelerator.pairings(Some(&pack), &PairsView::parse(&file).unwrap());
    swap(None);
    assert_eq!(accelerator.self_test(), Ok(()));
    (outcome, accelerator.fabric(|tap: &mut Tapped<Swapped>| std::mem::take(&mut tap.windows)))
}

#[test]
fn code_that_dumps_memory_sees_the_same_whatever_came_before() {
    let after_a_key = run_unchecked(dump, |accelerator| {
        let master = MasterKey::generate_with(Curve::PAPER, 2, Bounds { x: 3, y: 3 }, &mut rng(1)).unwrap();
        let text = master.public_key().encrypt_with(&[1, 2], &[3, 3], &mut rng(2)).unwrap();
        let key = accelerator
            .load_key(&master.variable_time_key(&Function::diagonal(&[5, -1]).unwrap(), None).unwrap().view())
            .unwrap();
        accelerator.cover(Curve::PAPER.name(), 100).unwrap();
        assert_eq!(accelerator.decrypt(&[&key], &text.view()), Ok(vec![9]));
    });
    let after_no_wipe = run_unchecked(dump, |accelerator| {
        let leave = Command::Copy { from: Source::Ddr(0), to: Destination::Data { cores: 3, address: 900 }, length: 1 };
        accelerator.fabric(|fabric: &mut Tapped<Swapped>| {
            fabric.window(0..1)[0] = leave.encode();
            assert_eq!(fabric.run(0..1, 1000).status, Status::Done);
        });
    });
    let fresh = run_unchecked(dump, |_| {});
    assert!(fresh == after_a_key && fresh == after_no_wipe);
    let result = |windows: &[Vec<Beat>]| windows[0].iter().filter(|&&beat| beat != [0; 2]).count();
    let idle = |at| [&dump(at)[..2], &[RETURN, dump(at)[3]]].concat();
    assert!(result(&fresh.1) > result(&run_unchecked(idle, |_| {}).1), "the dump must reach the window");
}

#[test]
fn code_that_never_ends_is_stopped_by_the_cycle_limit() {
    let fault = run_unchecked(endless, |_| {}).0.unwrap_err();
    assert!(fault.code() == "fabric_fault" && fault.to_string().contains(Status::Timeout.name()), "{fault}");
}
