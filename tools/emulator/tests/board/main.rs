//! What a board would not forgive, as far as QEMU can be made to show it.

#![cfg(target_os = "linux")]

mod boot;
mod caches;
mod elf;
mod link;
