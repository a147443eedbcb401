//! The appliance's routes on the instruction-set simulator, against num-bigint.

mod arithmetic;
mod encryption;

use std::ops::Range;
use std::rc::Rc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_compute::{Accelerator, Cores, Error, Key, Pending, Request};
use scotopic_http::Budget;
use scotopic_integers::SCHEME;
use scotopic_isa::Config;
use scotopic_simulated::{Simulated, Tap, Tapped};
use scotopic_store::Random;

const CONFIGS: [&str; 4] = ["zcu102", "zcu102-384", "kv260", "small"];
/// Of the appliance's generator.
const SEED: &[u8] = b"coins";

fn seeded() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(1)
}

/// Keeps what the simulator allocates out of the firmware's count.
#[derive(Default)]
struct Uncounted;

impl Tap for Uncounted {
    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let mut completion = None;
        allocation_counter::opt_out(|| completion = Some(fabric.run(commands, cycle_limit)));
        completion.unwrap()
    }
}

fn accelerator(config: &str) -> Accelerator {
    Accelerator::new(Tapped::<Uncounted>::new(Config::named(config).unwrap()))
}

/// Holds an operation to the memory that it reserves, and that to what an appliance has.
fn finish<T>(fabric: &Accelerator, start: impl FnOnce(Cores) -> Pending<T>) -> Result<T, Error> {
    // What every operation may hold.
    const FREE_BYTES: usize = 1 << 19;
    let (budget, mut outcome) = (Budget::new(240 << 20), None);
    let cores = Cores::new(fabric.clone(), Random::new(SEED), budget.clone(), None);
    let operation = start(cores.clone());
    let heap = allocation_counter::measure(|| outcome = Some(cores.block_on(operation)));
    assert!(heap.bytes_max as usize <= budget.used() + FREE_BYTES, "{heap:?}, and {} reserved", budget.used());
    outcome.unwrap()
}

fn post(fabric: &Accelerator, path: &str, key: Option<&Rc<Key>>, body: Vec<u8>) -> Result<Vec<u8>, Error> {
    let request = Request::new(key.cloned(), body);
    finish(fabric, |cores| SCHEME.compute(path, cores, request).unwrap())
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, cause: &str) {
    let message = outcome.err().expect(cause).message;
    assert!(message.contains(cause), "{message}");
}
