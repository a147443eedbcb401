//! What a full image costs the data owner, in blst's pairings. Processor time counts every thread of the process, so
//! this test has a program to itself.

use std::hint::black_box;
use std::time::Duration;

use blst::min_pk::SecretKey;
use blst::{blst_fp12, blst_p1_affine, blst_p2_affine};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use rustix::time::{ClockId, clock_gettime};
use scotopic_schemes::qf::{Bounds, MasterKey, PublicKey};

const N: usize = 785;
const MOST_COLD: f64 = 650.0;
const MOST_IN_A_BATCH: f64 = 400.0;

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let now = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap();
    let start = now();
    black_box(work());
    (now() - start).as_secs_f64()
}

#[test]
fn an_image_takes_few_pairings_to_encrypt() {
    let rng = &mut ChaCha20Rng::seed_from_u64(1);
    let master = MasterKey::generate_with("bls12-381".parse().unwrap(), N, Bounds { x: 255, y: 255 }, rng).unwrap();
    let (file, image) = (master.public_key().to_bytes(), Vec::from_iter((0..N).map(|_| rng.gen_range(0..=255))));
    let signer = SecretKey::key_gen(&[1; 32], &[]).unwrap();
    let (p, q): (blst_p1_affine, blst_p2_affine) = (signer.sk_to_pk().into(), signer.sign(&[], &[], &[]).into());
    let pairing = || seconds(|| [(); 50].map(|()| blst_fp12::miller_loop(black_box(&q), &p).final_exp())) / 50.0;

    // Other programs slow the core by turns, so each round has its own unit, and the median counts.
    let rounds = [(); 5].map(|()| {
        let (before, mut key) = (pairing(), None);
        let cold =
            seconds(|| key.insert(PublicKey::from_bytes(&file).unwrap()).encrypt_with(&image, &image, rng).unwrap());
        let warm = seconds(|| key.as_ref().unwrap().encrypt_with(&image, &image, rng).unwrap());
        let unit = (before + pairing()) / 2.0;
        [cold / unit, warm / unit, unit * 1e3]
    });
    let [cold, warm, unit] = [0, 1, 2].map(|figure| {
        let mut figures = rounds.map(|round| round[figure]);
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    });
    println!("{cold:.0} pairings from a cold start and {warm:.0} in a batch, of {unit:.3} ms each");
    assert!(cold <= MOST_COLD && warm <= MOST_IN_A_BATCH);
}
