//! What a request with every default shows on the rtl engine: BLS12-381 at 384 bits, a secret projection and a label.

use scotopic_isa::boards::DEFAULT_CONFIG;
use scotopic_protocol::CiphertextView;
use scotopic_schemes::qf::{Bounds, Function, MasterKey, Matrix};
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::{metric, rng};
use serde_json::{Value, json};

use crate::tracer::{Observation, Tracer};

type Model = ([[i64; 3]; 2], [[i64; 2]; 2]);

/// How far two replies' times may differ. The host's frames do not always meet the firmware in the same order.
const JITTER_MS: f64 = 0.02;

fn store(tracer: &Tracer, master: &MasterKey, (rows, classes): Model) {
    let matrix = Matrix::from_rows(&rows).unwrap();
    let projected = master.project(&matrix).unwrap();
    let key =
        |weights: [i64; 2]| projected.function_key(&Function::diagonal(&weights).unwrap(), Some(1 << 12)).unwrap();
    let keys = classes.map(|weights| key(weights).as_bytes().to_vec()).concat();
    let set = [master.projection(&matrix, true).unwrap().as_bytes(), &keys].concat();
    assert_eq!(tracer.target.call("PUT /v1/sets/s?output=label&quota=1000", &set).status / 100, 2);
}

fn observe(tracer: &mut Tracer, ciphertext: &[u8], label: usize) -> (Observation, f64) {
    let (mut wire, (answer, trace)) = tracer.trace_with(|wire| wire.call("POST /v1/qf/decrypt?set=s", ciphertext));
    assert_eq!(answer.with(200), json!({ "label": label }));
    let timing = wire.call("GET /v1/timing", b"").with(200);
    let accounts = [timing["stats"].clone(), Value::Null, Value::Null];
    assert!(trace.len() > 50_000 && accounts[0]["fabric_cycles"].as_u64() > Some(100_000), "{timing}");
    let reply_bytes = answer.head.len() + answer.body.len();
    (Observation { trace, accounts, reply_bytes }, timing["request_ms"].as_f64().unwrap())
}

#[test]
#[ignore = "needs make build"]
fn no_model_image_or_torsion_changes_the_cycles_the_instructions_or_the_time() {
    let mut tracer = Tracer::start_on(DEFAULT_CONFIG, "defaults", |_| ());
    let master = MasterKey::generate_with(Curve::DEFAULT, 3, Bounds { x: 1, y: 1 }, &mut rng()).unwrap();
    let images = [[1, 0, 0], [0, 0, 1]].map(|x| master.public_key().encrypt_with(&x, &x, &mut rng()).unwrap());
    let model = |weight| ([[16, weight, 1], [-2, 0, 9]], [[4, -3], [-1, 4]]);
    let mut seen = Vec::new();
    for (model, labels) in [(model(0), [0, 1]), (([[0, 7, -11], [5, -13, 0]], [[-3, 0], [0, 3]]), [1, 1])] {
        store(&tracer, &master, model);
        seen.extend(images.iter().zip(labels).map(|(image, label)| observe(&mut tracer, image.as_bytes(), label)));
    }

    // The simulator's tests try every small order. These are the least in each group.
    let (view, clean) = (images[0].view(), Vec::from_iter(images[0].view().coordinates()));
    for in_g2 in [false, true] {
        let (order, point) =
            oracle::with_torsion(Curve::DEFAULT, if in_g2 { clean[1].b[0] } else { clean[1].a[0] }).unwrap().remove(0);
        let mut coordinates = clean.clone();
        *(if in_g2 { &mut coordinates[1].b[0] } else { &mut coordinates[1].a[0] }) = &point;
        let marked = CiphertextView::write(view.header(), view.g1_gamma(), &coordinates).unwrap();
        for weight in [0, 1, order.into()] {
            store(&tracer, &master, model(weight));
            seen.push(observe(&mut tracer, &marked, 0));
        }
    }
    for (observation, ms) in &seen {
        seen[0].0.assert_same(observation);
        assert!((ms - seen[0].1).abs() < JITTER_MS, "{ms} ms against {}", seen[0].1);
    }
    assert_eq!(metric(&tracer.target.call("GET /v1/metrics", b"").text(), "overruns_total"), 0);
}
