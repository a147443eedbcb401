use scotopic_check::Purpose;
use scotopic_compute::fabric::Fabric;
use scotopic_isa::{Call, Command, DATA_WORDS, Destination, Operand, Source, Status};
use scotopic_quadratic::Timing;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, MasterKey, Matrix};
use scotopic_simulated::Simulated;

use crate::{accelerator, decrypt, rng};

fn run(fabric: &mut Simulated, command: Command) -> Status {
    fabric.window(0..1)[0] = command.encode();
    fabric.run(0..1, 100_000).status
}

fn assert_wiped(fabric: &mut Simulated) {
    let zero = |fabric: &mut Simulated, beats| fabric.read(beats).iter().all(|&beat| beat == [0; 2]);
    assert!(zero(fabric, 0..1 << 20), "the window");
    let geometry = fabric.geometry();
    let cores = (0..geometry.cores as u8).map(|core| (Source::Data { core, address: 0 }, DATA_WORDS));
    for (from, words) in cores.chain([(Source::Global(0), geometry.global_words)]) {
        assert_eq!(run(fabric, Command::Copy { from, to: Destination::Ddr(4), length: words as u16 }), Status::Done);
        assert!(zero(fabric, 4..4 + words * geometry.width.beats()), "{from:?}");
    }
    // A list that was left behind the pack would still run.
    let target =
        scotopic_packs::find(Curve::PAPER.name(), Purpose::Decryption).unwrap().program.len().next_multiple_of(2)
            as u16;
    for core in 0..geometry.cores {
        let call = Call { target, bases: [Operand::at(0); 3], count: 1 };
        assert_eq!(run(fabric, Command::Run { cores: 1 << core, call }), Status::BadInstruction);
    }
}

#[test]
fn nothing_outlasts_a_request_whether_or_not_it_succeeds() {
    let (curve, accelerator) = (Curve::PAPER, accelerator("small"));
    accelerator.cover(curve.name(), 100).unwrap();
    let master = MasterKey::generate_with(curve, 2, Bounds { x: 3, y: 3 }, &mut rng(1)).unwrap();
    let text = master.public_key().encrypt_with(&[1, 2], &[3, 3], &mut rng(2)).unwrap();
    let function = Function::sparse(2, [(0, 0, 5), (1, 0, -7), (1, 1, 2)]).unwrap();
    for bound in [15, 14] {
        let key = master.variable_time_key(&function, Some(bound)).unwrap();
        accelerator.load_key(&key.view()).unwrap();
        accelerator.fabric(assert_wiped);
        assert_eq!(decrypt(&accelerator, &[key], &text).ok(), (bound == 15).then(|| vec![-15]));
        accelerator.fabric(assert_wiped);
    }
}

#[test]
fn what_stays_at_the_windows_end_depends_on_no_secret() {
    let master = MasterKey::generate_with(Curve::PAPER, 2, Bounds { x: 3, y: 3 }, &mut rng(1)).unwrap();
    let text = master.public_key().encrypt_with(&[1, 2], &[3, 3], &mut rng(2)).unwrap();
    for timing in [Timing::Variable, Timing::Constant] {
        let [first, second] = [([[3, -2], [1, 4]], [2, -3]), ([[0, 4], [-4, 1]], [4, 1])].map(|(rows, weights)| {
            let (accelerator, matrix) = (accelerator("small"), Matrix::from_rows(&rows).unwrap());
            accelerator.cover(Curve::PAPER.name(), 1000).unwrap();
            let key = master
                .project(&matrix)
                .unwrap()
                .variable_time_key(&Function::diagonal(&weights).unwrap(), Some(1000))
                .unwrap();
            let projection = master.projection(&matrix, false).unwrap();
            assert!(accelerator.project(&projection.view(), &key.view(), text.as_bytes(), timing).unwrap().is_some());
            accelerator.fabric(assert_wiped);
            accelerator.fabric(|fabric: &mut Simulated| {
                let end = fabric.geometry().window_beats;
                fabric.read(end - (1 << 20)..end).to_vec()
            })
        });
        assert!(first == second && first.iter().any(|&beat| beat != [0; 2]));
    }
}
