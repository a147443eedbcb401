//! The `scotopic` command against both engines, judged by GoFE's vectors, arkworks and plain sums.

/// Runs each `fn NAME(&Rig)` as the tests `model::NAME` and `rtl::NAME`. After `long:` come those that only
/// `make test-long` runs on the rtl engine.
macro_rules! on_both_engines {
    ($($name:ident),+ $(,)? $(; long: $($long:ident),+)?) => {
        on_both_engines!(@model Model, cfg(test), $($name)+ $($($long)+)?);
        on_both_engines!(@rtl Rtl, ignore = "needs make build", $($name)+);
        $(on_both_engines!(@long_run_rtl Rtl, ignore = "run it with make test-long", $($long)+);)?
    };
    (@$module:ident $engine:ident, $attribute:meta, $($name:ident)+) => {
        mod $module {
            $(#[test]
            #[$attribute]
            fn $name() {
                super::$name(&crate::rig::Rig::on(scotopic_emulator::Engine::$engine));
            })+
        }
    };
}

mod authority;
mod classifying;
mod constant_time;
mod contention;
mod data_files;
mod decryption;
mod fleet;
mod host_commands;
mod integers;
mod lattice;
mod learning;
mod limits;
mod manual;
mod operating;
mod outputs;
mod outside;
mod paillier;
mod pairing;
mod processes;
mod profiling;
mod rack;
mod refusals;
mod rig;
mod samples;
mod selftest;
mod speed;
mod storing;
mod tables;
mod training;
mod vectors;
