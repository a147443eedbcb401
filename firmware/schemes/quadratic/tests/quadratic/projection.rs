//! Projection on the cores, against plaintext arithmetic.
//!
//! A column's points are random whatever it encrypts, so one wrong weight spoils the result even where x is zero.

use rand::Rng;
use scotopic_protocol::{CiphertextView, Coordinate, SetupId};
use scotopic_quadratic::{Error, PointFault, PointName, Timing};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, FunctionKey, MasterKey, Matrix, Projection};

use crate::{accelerator, filled, rng, serving};

const TIMINGS: [Timing; 2] = [Timing::Variable, Timing::Constant];
const BOUND: u64 = 1 << 16;

/// A key that sums the products of all rows.
fn key(master: &MasterKey, rows: &[Vec<i32>]) -> FunctionKey {
    let projected = master.project(&Matrix::from_rows(rows).unwrap()).unwrap();
    projected.variable_time_key(&Function::diagonal(&vec![1; rows.len()]).unwrap(), Some(BOUND)).unwrap()
}

#[test]
fn projections_of_any_shape_give_the_plaintexts_result() {
    let rng = &mut rng(3);
    // Past a chunk, a block and global memory; each size of digit; and past a pass and a slice.
    let shapes = [
        ("small", 1, 1, 5),
        ("small", 5, 70, 2),
        ("kv260", 2, 141, 100),
        ("small", 30, 3, i32::MAX),
        ("zcu102", 2, 1024, 1),
        ("small", 3, 81, 16),
        ("small", 9, 600, 4000),
    ];
    for ((config, rows, columns, bound), curve) in
        shapes.into_iter().zip(Vec::from_iter(Curve::all()).into_iter().cycle())
    {
        let row = |row| Vec::from_iter((1..columns).map(|_| rng.gen_range(-bound..=bound)).chain([1 - 2 * (row % 2)]));
        let weights: Vec<_> = (0..rows).map(row).collect();
        let master = MasterKey::generate_with(curve, columns, Bounds { x: 9, y: 9 }, &mut crate::rng(1)).unwrap();
        let [x, y] = [3, -4].map(|last| [vec![0; columns - 1], vec![last]].concat());
        let text = master.public_key().encrypt_with(&x, &y, &mut crate::rng(2)).unwrap();
        let (projection, key) =
            (master.projection(&Matrix::from_rows(&weights).unwrap(), false).unwrap(), key(&master, &weights));
        let accelerator = accelerator(serving(curve, config));
        accelerator.cover(curve.name(), BOUND).unwrap();
        for timing in TIMINGS {
            let result = accelerator.project(&projection.view(), &key.view(), text.as_bytes(), timing);
            assert_eq!(result, Ok(Some(-12 * i64::from(rows))), "{curve}, {columns} columns, {timing:?}");
        }
    }
}

#[test]
fn equal_opposite_and_infinite_points_are_summed_rightly_and_bad_ones_refused_at_zero_weight() {
    // Every column is the one true column, half of it, or nothing. So these rows weigh that by 2, 0, 0 and 4.
    let rows = [[1, 1, 1, 0], [1, -1, -1, 0], [0, 0, 0, 0], [i32::MIN + 5, i32::MAX, i32::MAX, 0]];
    let matrix = Matrix::from_rows(&rows).unwrap();
    for curve in Curve::all() {
        let accelerator = accelerator(serving(curve, "small"));
        accelerator.cover(curve.name(), BOUND).unwrap();
        let master = MasterKey::generate_with(curve, 1, Bounds { x: 9, y: 9 }, &mut rng(1)).unwrap();
        let text = master.public_key().encrypt_with(&[3], &[-4], &mut rng(2)).unwrap();
        let key = key(&master, &rows.map(|row| vec![row[0] + row[1]]));
        let projection = Projection::new(curve, SetupId::UNKNOWN, &matrix, false).unwrap();
        let (view, own) = (text.view(), text.view().coordinates().next().unwrap());
        let [zeros, ones, highest] = [0, 1, 0xff].map(|byte| filled(curve, byte));
        let nothing = Coordinate { a: [&zeros.0; 2], b: [&zeros.1; 2] };
        for timing in TIMINGS {
            let run = |gamma: &[u8], columns: [Coordinate; 4]| {
                let file = CiphertextView::write(view.header(), gamma, &columns).unwrap();
                accelerator.project(&projection.view(), &key.view(), &file, timing)
            };
            let halves = [Coordinate { a: nothing.a, ..own }, Coordinate { b: nothing.b, ..own }];
            for columns in [[own, own, nothing, own], [own, halves[0], halves[1], nothing]] {
                assert_eq!(run(view.g1_gamma(), columns), Ok(Some(-12 * (4 + 16))), "{curve}");
            }
            let fault = |point, fault| Err(Error::Point { point, fault });
            assert_eq!(run(&ones.0, [own; 4]), fault(PointName::Gamma, PointFault::OffCurve));
            for (a, b, expected) in [
                (own.a[1], &ones.1[..], fault(PointName::B(3, 1), PointFault::OffCurve)),
                (own.a[1], &highest.1, fault(PointName::B(3, 1), PointFault::NotCanonical)),
                (&ones.0, own.b[1], fault(PointName::A(3, 1), PointFault::OffCurve)),
            ] {
                assert_eq!(
                    run(view.g1_gamma(), [own, own, own, Coordinate { a: [own.a[0], a], b: [own.b[0], b] }]),
                    expected
                );
            }
        }
    }
}
