use std::ops::Range;

use scotopic_compute::Deadline;
use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_isa::{Beat, Command, Config};
use scotopic_protocol::{CiphertextView, Counts};
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, MIN_FINGERPRINT_BITS};
use scotopic_quadratic::{Error, Timing};
use scotopic_schemes::qf::{Bounds, Function, KeyOptions, MasterKey, Matrix};
use scotopic_schemes::{Curve, oracle};
use scotopic_simulated::{Simulated, Tap, Tapped};

use crate::{rng, serving};

/// All that the fabric's control logic and the DDR bus's address lines see.
#[derive(Debug, PartialEq)]
enum Step {
    Write(Range<usize>),
    Read(Range<usize>),
    Job(Vec<Command>, u64),
}

#[derive(Default)]
struct Watched(Vec<Step>);

impl Tap for Watched {
    fn window<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a mut [Beat] {
        self.0.push(Step::Write(range.clone()));
        fabric.window(range)
    }

    fn read<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a [Beat] {
        self.0.push(Step::Read(range.clone()));
        fabric.read(range)
    }

    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let decoded = fabric.read(commands.clone()).iter().map(|&beat| Command::decode(beat).unwrap()).collect();
        let completion = fabric.run(commands, cycle_limit);
        self.0.push(Step::Job(decoded, completion.cycles));
        completion
    }
}

struct Rig {
    accelerator: crate::Rig,
    master: MasterKey,
}

type Run = (Vec<Option<i64>>, (Vec<Step>, Counts));

impl Rig {
    fn new(curve: Curve, n: usize, bits: u32, fingerprint_bits: u32) -> Rig {
        let fabric = Tapped::<Watched>::new(Config::named(serving(curve, "kv260")).unwrap());
        let accelerator = crate::Rig::new(fabric);
        accelerator.build_table(curve.name(), bits, fingerprint_bits).unwrap();
        Rig { accelerator, master: MasterKey::generate_with(curve, n, Bounds { x: 1, y: 1 }, &mut rng(1)).unwrap() }
    }

    /// Since the last call.
    fn steps(&self) -> Vec<Step> {
        self.accelerator.fabric(|tap: &mut Tapped<Watched>| std::mem::take(&mut tap.0))
    }

    /// Loads the keys and decrypts vectors of ones, so each result is the sum of its weights.
    fn run(&mut self, functions: &[Function], options: KeyOptions, constant_time: bool) -> Result<Run, Error> {
        let ones = vec![1; self.master.n()];
        let text = self.master.public_key().encrypt_with(&ones, &ones, &mut rng(2)).unwrap();
        let keys: Vec<_> = functions.iter().map(|f| self.master.function_key_with(f, options).unwrap()).collect();
        self.steps();
        let keys: Vec<_> = keys.iter().map(|key| self.accelerator.load_key(&key.view()).unwrap()).collect();
        let (keys, start) = (Vec::from_iter(&keys), self.accelerator.counts());
        let results = if constant_time {
            let (results, Deadline { predicted: estimate, counted: counts, .. }) =
                self.accelerator.decrypt_constant_time(&keys, &text.view())?;
            assert_eq!(estimate.table_probes, counts.table_probes);
            let ratio = estimate.fabric_cycles as f64 / counts.fabric_cycles as f64;
            assert!((0.8..1.5).contains(&ratio), "the estimate is {ratio} of the cycles");
            results.iter().map(|result| result.found.then_some(result.value)).collect()
        } else {
            self.accelerator.decrypt(&keys, &text.view())?.into_iter().map(Some).collect()
        };
        Ok((results, (self.steps(), self.accelerator.counts() - start)))
    }
}

fn sealed(result_bound: u64, weight_bound: Option<u32>) -> KeyOptions {
    KeyOptions { result_bound: Some(result_bound), weight_bound, constant_time: true }
}

fn matrix(weights: [i32; 4]) -> Function {
    Function::sparse(2, (0..4).map(|place| (place / 2, place % 2, weights[place]))).unwrap()
}

#[test]
fn secrets_change_no_command_transfer_or_count() {
    const BOUND: i32 = 200_000;
    let (min, max) = (i32::MIN, i32::MAX);
    let weights = [
        [0; 4],
        [1, 0, 0, 0],
        [0, 0, 0, -1],
        [BOUND - 7, 3, -4, 8],
        [0, -BOUND, 0, 0],
        [min, max, max, min],
        [BOUND, 1, 0, 0],
        [max, 0, 0, max],
    ];
    let shapes: [fn([i32; 4]) -> Function; 2] = [matrix, |weights| Function::diagonal(&weights).unwrap()];
    for (curve, shape) in Curve::all().flat_map(|curve| shapes.map(|shape| (curve, shape))) {
        let mut rig = Rig::new(curve, shape([0; 4]).n(), 10, MAX_FINGERPRINT_BITS);
        let traces = weights.map(|weights| {
            let (results, trace) = rig.run(&[shape(weights)], sealed(BOUND as u64, Some(1 << 31)), true).unwrap();
            let sum: i64 = weights.into_iter().map(i64::from).sum();
            assert_eq!(results, [(sum.abs() <= BOUND.into()).then_some(sum)], "{weights:?}");
            trace
        });
        assert!(traces.iter().all(|trace| *trace == traces[0]));

        let open = KeyOptions { constant_time: false, ..sealed(BOUND as u64, Some(1 << 31)) };
        let [zero, large] = [0, 3].map(|case| rig.run(&[shape(weights[case])], open, false).unwrap().1);
        assert!(zero.0 != large.0 && zero.1 != large.1, "variable time must show a difference");
    }
}

/// Projects a ciphertext of three coordinates, and sums the squares.
fn projected(rig: &Rig, rows: [[i64; 3]; 2], text: &[u8]) -> (Result<Option<i64>, Error>, Vec<Step>) {
    let matrix = Matrix::from_rows(&rows).unwrap();
    let squares = Function::diagonal(&[1, 1]).unwrap();
    let key = rig.master.project(&matrix).unwrap().function_key(&squares, Some(1000)).unwrap();
    rig.steps();
    let projection = rig.master.projection(&matrix, true).unwrap();
    (rig.accelerator.project(&projection.view(), &key.view(), text, Timing::Constant), rig.steps())
}

#[test]
fn a_projections_weights_change_no_command_or_transfer() {
    let rig = Rig::new(Curve::PAPER, 3, 8, MAX_FINGERPRINT_BITS);
    let text = rig.master.public_key().encrypt_with(&[1; 3], &[1; 3], &mut rng(2)).unwrap();
    let [sparse, dense, wider] = [[[0; 3], [0, 8, 0]], [[7, -5, 3], [-1, 6, -7]], [[9, 0, 0]; 2]]
        .map(|rows| projected(&rig, rows, text.as_bytes()));
    assert_eq!([sparse.0, dense.0, wider.0], [64, 29, 162].map(|sum| Ok(Some(sum))));
    assert!(sparse.1 == dense.1, "only the bound is public");
    assert!(sparse.1 != wider.1);
}

#[test]
fn torsion_in_one_column_changes_no_result_and_no_command_whatever_its_weight() {
    for curve in Curve::all() {
        let (rig, mut orders) = (Rig::new(curve, 3, 8, MAX_FINGERPRINT_BITS), Vec::new());
        let text = rig.master.public_key().encrypt_with(&[1, 0, 1], &[1, 0, 1], &mut rng(2)).unwrap();
        let (view, clean) = (text.view(), Vec::from_iter(text.view().coordinates()));
        for in_g2 in [false, true] {
            for (order, point) in
                oracle::with_torsion(curve, if in_g2 { clean[1].b[1] } else { clean[1].a[0] }).unwrap()
            {
                let mut coordinates = clean.clone();
                *(if in_g2 { &mut coordinates[1].b[1] } else { &mut coordinates[1].a[0] }) = &point;
                let marked = CiphertextView::write(view.header(), view.g1_gamma(), &coordinates).unwrap();
                for weight in [0, 1, order.into()] {
                    let rows = [[2, weight, 1], [-1, 0, 5]];
                    let expected = projected(&rig, rows, text.as_bytes());
                    assert!(
                        expected.0 == Ok(Some(25)) && projected(&rig, rows, &marked) == expected,
                        "{curve}, {order}, {weight}"
                    );
                }
                orders.push(order);
            }
        }
        assert!(curve != Curve::DEFAULT || orders == [3, 11, 10177, 13, 23, 2713, 11953], "{orders:?}");
    }
}

#[test]
fn a_key_with_the_policy_refuses_variable_time_and_others_join_constant_time() {
    let mut rig = Rig::new(Curve::PAPER, 2, 8, MAX_FINGERPRINT_BITS);
    let functions = [matrix([1, -2, 3, 7]), matrix([5, 0, 0, -7]), Function::diagonal(&[0, 6]).unwrap()];
    assert_eq!(rig.run(&functions, sealed(50, Some(7)), false).err(), Some(Error::Policy { key: 1 }));
    for options in [sealed(50, Some(7)), KeyOptions::VARIABLE_TIME] {
        assert_eq!(rig.run(&functions, options, true).unwrap().0, [9, -2, 6].map(Some));
    }
    let refusal = Error::TableTooSmall { key: 1, reach: 1 << 16, bits: 8, needed: 9 };
    assert_eq!(rig.run(&functions, sealed(65_537, None), true).err(), Some(refusal));
}

#[test]
fn false_matches_neither_hide_nor_replace_the_result() {
    let values = [0, 255, -256, 511, 30_000, -65_536, 65_536, 65_537];
    let functions = values.map(|value| Function::diagonal(&[value]).unwrap());
    let results = Rig::new(Curve::PAPER, 1, 8, 8).run(&functions, sealed(1 << 16, None), true).unwrap().0;
    assert_eq!(results, values.map(|value| (value <= 1 << 16).then_some(value)));
    let refusal = Rig::new(Curve::PAPER, 1, 8, MIN_FINGERPRINT_BITS).run(&functions, sealed(1 << 16, None), true).err();
    assert_eq!(refusal, Some(Error::FingerprintsTooShort { key: 1 }));
}

#[test]
fn weights_and_steps_may_exceed_a_core_and_a_job() {
    let weight = |i: usize| (i * i % 7) as i32 - 3;
    let diagonal = Function::diagonal(&Vec::from_iter((0..110).map(weight))).unwrap();
    let dense = Function::sparse(110, (0..110 * 110).map(|i| (i / 110, i % 110, weight(i)))).unwrap();
    let functions: Vec<_> = std::iter::repeat_n(diagonal, 8).chain([dense]).collect();
    let sum = |function: &Function| Some(function.terms().map(|(.., weight)| i64::from(weight)).sum());
    let (results, _) = Rig::new(Curve::PAPER, 110, 15, 34).run(&functions, sealed(1 << 30, Some(3)), true).unwrap();
    assert_eq!(results, Vec::from_iter(functions.iter().map(sum)));
}

#[test]
fn entries_in_second_buckets_are_found_with_fewer_than_two_probes_a_step() {
    // About one entry in thirteen stands in its second bucket.
    let values: Vec<i64> = (0..64).map(|i| (i - 32) * 31_337).collect();
    let functions: Vec<_> = values.iter().map(|&value| Function::diagonal(&[value]).unwrap()).collect();
    let mut rig = Rig::new(Curve::PAPER, 1, 10, MAX_FINGERPRINT_BITS);
    let (results, (_, counts)) = rig.run(&functions, sealed(1 << 20, Some(1 << 20)), true).unwrap();
    assert_eq!(results, Vec::from_iter(values.into_iter().map(Some)));
    assert!(counts.table_probes < 64 * 1025 * 8 / 5, "{counts:?}");
}
