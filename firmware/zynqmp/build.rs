fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    // aarch64-rt and defmt supply the last two.
    for script in ["memory.ld", "image.ld", "defmt.x"] {
        println!("cargo::rustc-link-arg=-T{script}");
    }
    println!("cargo::rerun-if-changed=memory.ld");
}
