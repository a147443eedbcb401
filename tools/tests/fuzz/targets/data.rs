#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    scotopic_fuzz::data::check(bytes);
});
