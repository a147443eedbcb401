//! The HTTP API and the life of an appliance, on both engines.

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

mod connections;
mod counts;
#[cfg(target_os = "linux")]
mod lifetime;
mod rig;
mod routes;
