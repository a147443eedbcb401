use rand::SeedableRng;
use scotopic_compute::{Accelerator, Cores};
use scotopic_isa::Config;
use scotopic_profile::{Breakdown, Recorder, Row, timeline};
use scotopic_protocol::Counts;
use scotopic_quadratic::{self as quadratic, Error, Timing};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, MasterKey};

#[test]
fn a_profile_accounts_for_every_cycle_and_its_timeline_for_the_derived_time() {
    let (rng, curve) = (&mut rand_chacha::ChaCha20Rng::seed_from_u64(1), Curve::PAPER);
    let master = MasterKey::generate_with(curve, 3, Bounds { x: 99, y: 99 }, rng).unwrap();
    let text = master.public_key().encrypt_with(&[99, 2, 3], &[4, 99, 6], rng).unwrap();
    let key = master.variable_time_key(&Function::sparse(3, [(0, 1, 70), (2, 1, -9)]).unwrap(), None).unwrap();
    let config = Config { cores: 4, ..Config::named("kv260").unwrap() };
    let accelerator = Accelerator::new(Recorder::new(config));
    quadratic::start(&accelerator, scotopic_packs::BUILT_IN).unwrap();
    let cores = Cores::alone(&accelerator, b"");
    cores.block_on(quadratic::cover(&cores, curve.name(), 12)).unwrap();
    let keys = [&cores.block_on(quadratic::load_key(&cores, &key.view())).unwrap()];

    accelerator.inspect(|recorder: &mut Recorder| recorder.start());
    let (start, solver) = (accelerator.counts(), quadratic::solver(&cores, &keys, Timing::Variable).unwrap());
    let decrypt = async {
        Ok::<_, Error>((cores.start_timeline()?, quadratic::decrypt(&cores, &solver, &keys, &text.view()).await?))
    };
    let (starts, _) = cores.block_on(decrypt).unwrap();
    let jobs = accelerator.inspect(|recorder: &mut Recorder| recorder.stop()).unwrap();

    let Breakdown { kernels, blocks, .. } = Breakdown::new(4, &jobs);
    let calls = |rows: &[Row], name| rows.iter().find(|row| row.name == name).map(|row| row.calls);
    assert_eq!(["miller_loop", "key_loop", "list: g1_add"].map(|name| calls(&kernels, name)), [3, 1, 1].map(Some));
    assert_eq!(calls(&blocks, "g2_verdict"), Some(6));
    let cycles = |rows: &[Row]| rows.iter().map(|row| row.profile.cycles()).sum::<u64>();
    assert_eq!(cycles(&blocks), cycles(&kernels));

    let ends = starts.since(start).into_iter().chain([accelerator.counts() - start]);
    let mark = |(job, counts): (u64, Counts)| Counts { firmware_instructions: Some(1000 * job), ..counts };
    let marks: Vec<_> = (1..).zip(ends).map(mark).collect();
    let trace: serde_json::Value = serde_json::from_str(&timeline(config, &jobs, &marks)).unwrap();
    let (mut ends, events) = ([0.0; 8], trace["traceEvents"].as_array().unwrap());
    for slice in events.iter().filter(|event| event["ph"] == "X") {
        let (end, start) = (&mut ends[slice["tid"].as_u64().unwrap() as usize], slice["ts"].as_f64().unwrap());
        assert!(start > *end - 1e-6, "{slice} overlaps the one before it");
        *end = start + slice["dur"].as_f64().unwrap();
    }
    assert!(ends[1..].iter().all(|&end| end > 0.0), "a track is empty: {ends:?}");
    assert!((ends[1] - 1e3 * marks[jobs.len()].device_ms().unwrap()).abs() < 1e-6);
}
