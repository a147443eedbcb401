//! The `scotopic` command against both engines, judged by GoFE's vectors, arkworks and plain sums.

/// Runs each `fn NAME(&Rig)` as the tests `model::NAME` and `rtl::NAME`.
macro_rules! on_both_engines {
    ($($name:ident),+ $(,)?) => {
        mod model {
            $(#[test]
            fn $name() {
                super::$name(&crate::rig::Rig::on(scotopic_emulator::Engine::Model));
            })+
        }
        mod rtl {
            $(#[test]
            #[ignore = "needs make build"]
            fn $name() {
                super::$name(&crate::rig::Rig::on(scotopic_emulator::Engine::Rtl));
            })+
        }
    };
}

mod authority;
mod classifying;
mod constant_time;
mod data_files;
mod decryption;
mod fleet;
mod host_commands;
mod learning;
mod limits;
mod manual;
mod operating;
mod outside;
mod pairing;
mod processes;
mod profiling;
mod refusals;
mod rig;
mod samples;
mod speed;
mod tables;
mod vectors;
