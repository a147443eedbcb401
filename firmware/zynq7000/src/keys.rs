//! The key that a board has, and its card lacks.
//!
//! No software can read this chip's eFUSEs, but they can hold the key that decrypts its boot image. So that image brings
//! the device's key, as one of its partitions.

use scotopic_isa::boards::zynq7000::DEVICE_KEY;
use scotopic_store::{Devices, Efuses, Key};

use crate::devices::DEVCFG;
use crate::shim;

const CONTROL: usize = 0x000;
const BOOTED_SECURELY: u32 = 1 << 7;

pub fn devices() -> Devices {
    let place = core::ptr::with_exposed_provenance_mut::<[u8; 32]>(DEVICE_KEY.start);
    // SAFETY: The region is mapped, and nothing else uses it.
    let efuses = unsafe {
        let key = Key::new(place.read_volatile());
        place.write_volatile([0; _]);
        Efuses(key)
    };
    if shim::is_present() {
        return Devices::emulated(efuses);
    }
    let efuses = (DEVCFG.read(CONTROL) & BOOTED_SECURELY != 0).then_some(efuses);
    Devices::of_board(efuses.ok_or("the boot image is not encrypted, so it brings no key"), None)
}
