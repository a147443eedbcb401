//! The appliance's routes on the instruction-set simulator, against num-bigint.

mod arithmetic;
mod encryption;

use std::rc::Rc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use scotopic_compute::budget::Budget;
use scotopic_compute::fabric::Fabric;
use scotopic_compute::{Cores, Error, Key, Options, Pending, Request, Running};
use scotopic_integers::SCHEME;
use scotopic_isa::Config;
use scotopic_simulated::Simulated;
use scotopic_store::Random;

const CONFIGS: [&str; 4] = ["zcu102", "zcu102-384", "kv260", "small"];
/// Of the appliance's generator.
const SEED: &[u8] = b"coins";

fn seeded() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(1)
}

fn fabric(config: &str) -> Simulated {
    Simulated::new(Config::named(config).unwrap())
}

/// Holds an operation to the memory that it reserves, and that to what an appliance has.
fn finish<T>(fabric: &mut Simulated, start: impl FnOnce(Cores) -> Pending<T>) -> Result<T, Error> {
    // What every operation may hold, and as much for the simulator.
    const FREE_BYTES: usize = 1 << 20;
    let (budget, mut outcome) = (Budget::new(240 << 20), Ok(None));
    let mut running = Running::new(fabric.geometry(), Random::new(SEED), budget.clone(), start);
    let heap = allocation_counter::measure(|| {
        while matches!(outcome, Ok(None)) {
            outcome = running.advance(fabric);
        }
    });
    assert!(heap.bytes_max as usize <= budget.used() + FREE_BYTES, "{heap:?}, and {} reserved", budget.used());
    outcome.map(Option::unwrap)
}

fn post(fabric: &mut Simulated, path: &str, key: Option<&Rc<Key>>, body: Vec<u8>) -> Result<Vec<u8>, Error> {
    let route = SCHEME.routes.iter().find(|route| route.path == path).unwrap();
    let request = Request { key: key.cloned(), options: Options::default(), body: body.into() };
    finish(fabric, |cores| (route.run)(cores, request))
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, cause: &str) {
    let message = outcome.err().expect(cause).message;
    assert!(message.contains(cause), "{message}");
}
