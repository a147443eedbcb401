fn main() {
    println!("cargo::rustc-link-arg=-T{}/shim.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=shim.ld");
}
