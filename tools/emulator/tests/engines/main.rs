//! The HTTP API and the life of an appliance, on both engines.

#![cfg(target_os = "linux")]

/// Makes two tests of each function, which takes the engine.
macro_rules! on_both_engines {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn model() {
                super::$name(scotopic_emulator::Engine::Model);
            }

            #[test]
            #[ignore = "needs make build"]
            fn rtl() {
                super::$name(scotopic_emulator::Engine::Rtl);
            }
        }
    )+};
}

mod access;
mod clock;
mod connections;
mod constant_time;
mod counts;
mod credentials;
mod deadlines;
mod devices;
mod fairness;
mod faults;
mod host;
mod lifetime;
mod openapi;
mod packs;
mod paillier_traces;
mod power_cuts;
mod rig;
mod rounds;
mod routes;
mod safe_defaults;
mod schemes;
mod sets;
mod soak;
mod storage;
mod streaming;
mod tables;
mod taint;
mod tls;
mod tracer;
mod traces;
mod wiping;
mod zedboard;
