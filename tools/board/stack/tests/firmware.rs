//! The analysis of the real firmware. `make stack` holds it to its limits.

use std::fs;
use std::path::Path;

use scotopic_stack::{Depths, Limits, Program};

fn read(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)).unwrap()
}

#[test]
#[ignore = "needs make build"]
fn pointers_frames_and_cycles_are_found() {
    let Program { functions, .. } =
        Program::read(&read("build/bare-metal/aarch64-unknown-none/release/firmware")).unwrap();
    let named = |name| functions.iter().find(|function| function.name.contains(name)).expect(name);
    // A pointer that code computes, one in a table of methods, and a function that is only called.
    let pointed_to =
        ["10wipe_stack", "Metered$LT$M$C$C$GT$$u20$as$u20$scotopic_store..card..Card$GT$5write", "give_lines"];
    assert_eq!(pointed_to.map(|name| named(name).is_pointed_to), [true, true, false]);
    // Argon2 holds blocks of 1 KiB, and a frame of more than a page is probed.
    assert!(named("argon28compress").frame >= 1024 && !named("argon28compress").has_variable_frame);
    assert!(functions.iter().any(|function| function.frame > 4096 && !function.has_variable_frame));

    let mut limits: Limits = toml::from_slice(&read("firmware/zynqmp/stack.toml")).unwrap();
    let Depths { bound, request } = Depths::of(&functions, &limits).unwrap();
    assert!(named("argon28compress").frame < request && request < bound);
    limits.recursion.0.remove("median3_rec");
    assert!(Depths::of(&functions, &limits).unwrap_err().to_string().contains("median3_rec"));
}
