//! Projection on the cores, against the host's in arkworks.

use rand::Rng;
use scotopic_protocol::CiphertextView;
use scotopic_quadratic::{Error, PointFault, PointName, Timing};
use scotopic_schemes::qf::{Bounds, Ciphertext, MasterKey, Matrix};
use scotopic_schemes::{Curve, oracle};

use crate::{Rig, accelerator, filled, rng, serving};

const TIMINGS: [Timing; 2] = [Timing::Variable, Timing::Constant];

fn encrypted(curve: Curve, n: usize) -> (MasterKey, Ciphertext) {
    let master = MasterKey::generate_with(curve, n, Bounds { x: 9, y: 9 }, &mut rng(1)).unwrap();
    let ciphertext = master.public_key().encrypt_with(&vec![3; n], &vec![-4; n], &mut rng(2)).unwrap();
    (master, ciphertext)
}

fn project(
    accelerator: &Rig,
    master: &MasterKey,
    matrix: &Matrix,
    text: &[u8],
    timing: Timing,
) -> Result<Vec<u8>, Error> {
    let projection = accelerator.load_projection(&master.projection(matrix, false).unwrap().view())?;
    accelerator.project(&projection, &CiphertextView::parse(text).unwrap(), timing)
}

#[test]
fn projections_of_any_shape_match_arkworks() {
    let rng = &mut rng(3);
    // Past a core's capacity in each group, past global memory, and past one batch of rows.
    let shapes = [
        ("small", 1, 1, 5),
        ("small", 3, 70, 3),
        ("kv260", 2, 140, 100),
        ("kv260", 360, 3, i32::MAX),
        ("zcu102", 2, 1024, 1),
    ];
    for ((config, rows, columns, bound), curve) in
        shapes.into_iter().zip(Curve::all().collect::<Vec<_>>().into_iter().cycle())
    {
        let rows: Vec<Vec<_>> =
            (0..rows).map(|_| (0..columns).map(|_| rng.gen_range(-bound..=bound)).collect()).collect();
        let ((master, text), matrix) = (encrypted(curve, columns), Matrix::from_rows(&rows).unwrap());
        for timing in TIMINGS {
            let projected =
                project(&accelerator(serving(curve, config)), &master, &matrix, text.as_bytes(), timing).unwrap();
            assert!(projected == text.project(&matrix).unwrap().as_bytes(), "{curve}, {columns} columns, {timing:?}");
        }
    }
}

#[test]
fn equal_opposite_and_infinite_points_are_summed_rightly_and_bad_ones_refused_at_zero_weight() {
    let matrix = Matrix::from_rows(&[[1, 1, 0], [1, -1, 0], [0, 0, 0], [i32::MIN, 7, 0]]).unwrap();
    for curve in Curve::all() {
        let accelerator = accelerator(serving(curve, "small"));
        let ([zeros, ones, highest], outside_g1) =
            ([0, 1, 0xff].map(|byte| filled(curve, byte)), oracle::outside_g1(curve));
        let ((master, text), outside) = (encrypted(curve, 3), oracle::outside_subgroup(curve));
        let (view, first) = (text.view(), text.view().coordinates().next().unwrap());
        let with = |a: &[u8], b: &[u8], second| {
            let last = scotopic_protocol::Coordinate { a: [first.a[0], a], b: [first.b[0], b] };
            CiphertextView::write(view.header(), view.g1_gamma(), &[first, second, last]).unwrap()
        };
        let infinite = scotopic_protocol::Coordinate { a: [&zeros.0; 2], b: [&zeros.1; 2] };
        for timing in TIMINGS {
            for file in [with(first.a[1], first.b[1], first), with(infinite.a[0], infinite.b[0], infinite)] {
                let expected = Ciphertext::from_bytes(file.clone()).unwrap().project(&matrix).unwrap();
                assert!(project(&accelerator, &master, &matrix, &file, timing).unwrap() == expected.as_bytes());
            }
            for (a, b, point, fault) in [
                (first.a[1], &outside[..], PointName::B(2, 1), PointFault::OutsideSubgroup),
                (first.a[1], &ones.1, PointName::B(2, 1), PointFault::OffCurve),
                (first.a[1], &highest.1, PointName::B(2, 1), PointFault::NotCanonical),
                (&ones.0, first.b[1], PointName::A(2, 1), PointFault::OffCurve),
            ]
            .into_iter()
            .chain(outside_g1.iter().map(|a| (&a[..], first.b[1], PointName::A(2, 1), PointFault::OutsideSubgroup)))
            {
                let outcome = project(&accelerator, &master, &matrix, &with(a, b, first), timing);
                assert_eq!(outcome, Err(Error::Point { point, fault }));
            }
        }
    }
}
