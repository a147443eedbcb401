//! Every method, on blst's arithmetic. `make bench` checks every result of mcl's.

use scotopic_bench::inputs::seeded;
use scotopic_schemes::qf::{Bounds, Function, KeySet, MasterKey, Matrix};

use super::*;

const CURVE: Curve = Curve::RECOMMENDED;

/// One ciphertext, behind a projection if there are rows for it.
fn inputs(x: &[i64], rows: &[Vec<i64>], functions: &[Function], result_bound: u64) -> Decryptions {
    let master = MasterKey::generate_with(CURVE, x.len(), Bounds { x: 255, y: 255 }, &mut seeded()).unwrap();
    let ciphertext = master.public_key().encrypt_with(x, x, &mut seeded()).unwrap();
    let (projection, master, x) = match Matrix::from_rows(rows) {
        Ok(matrix) => {
            let hidden = rows.iter().map(|row| row.iter().zip(x).map(|(weight, x)| weight * x).sum()).collect();
            (Some(master.projection(&matrix, true).unwrap()), master.project(&matrix).unwrap(), hidden)
        }
        Err(_) => (None, master, x.to_vec()),
    };
    let keys = functions.iter().map(|f| master.function_key(f, Some(result_bound)).unwrap()).collect();
    let results = functions.iter().map(|f| f.terms().map(|(i, j, weight)| i64::from(weight) * x[i] * x[j]).sum());
    Decryptions {
        output: scotopic_protocol::api::Output::Scores,
        set: KeySet { projection, keys, is_unranked: false },
        cases: vec![(ciphertext, results.collect())],
    }
}

fn in_blst(task: Task, method: Method) -> Result<f64> {
    in_library(&Pairing::bls12_381(&Blst::new()), &task, Some(12), method)
}

#[test]
fn every_form_of_set_gives_its_results() {
    let diagonals = [[8, -8, 1], [0, 0, 0], [-137, 9, 136]].map(|weights| Function::diagonal(&weights).unwrap());
    let general = [Function::sparse(3, [(0, 0, 40), (1, 0, -39), (2, 0, 3), (0, 2, -1)]).unwrap()];
    for rows in [vec![], vec![vec![8, -8, 3], vec![0; 3], vec![1, 1, -7]], vec![vec![9, -24, 0]; 3]] {
        for functions in [&diagonals[..], &diagonals[..1], &general] {
            let inputs = inputs(&[3, -2, 5], &rows, functions, 1 << 21);
            for method in [Method::Variable, Method::OnTwin, Method::Constant] {
                in_blst(Task::Decrypt(inputs.clone()), method).unwrap();
            }
        }
    }
}

#[test]
fn a_wrong_result_is_not_timed() {
    let mut decryptions = inputs(&[3], &[], &[Function::diagonal(&[2]).unwrap()], 100);
    decryptions.cases[0].1[0] += 1;
    let refusal = in_blst(Task::Decrypt(decryptions), Method::Variable).unwrap_err();
    assert!(refusal.to_string().contains("a result is wrong"));

    let (blst, file) = (Blst::new(), scotopic_schemes::oracle::random_pairs(CURVE, 2, &mut seeded()).unwrap());
    let pairing = Pairing::bls12_381(&blst);
    let mut pairs = twin::pairings(&pairing, &Pairings { file, expected: vec![Vec::new(); 2] }).unwrap();
    pairings(&pairing, &pairs).unwrap();
    pairs.expected.reverse();
    assert!(pairings(&pairing, &pairs).unwrap_err().to_string().contains("a result is wrong"));
}
