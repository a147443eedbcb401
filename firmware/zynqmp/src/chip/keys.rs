//! The keys that a board has, and its card lacks.

use alloc::boxed::Box;

use embedded_hal::delay::DelayNs;
use scotopic_drivers::Spi;
use scotopic_drivers::tpm::Tpm;
use scotopic_store::{DeviceKey, Devices, Efuses, Key};

use super::{clocks, devices};

/// The cached rows USER_0 to USER_7.
pub const USER_ROWS: usize = 0xffcc_1020;
const UNREAD: [u32; 8] = [u32::MAX; 8];

/// Only secure code can read those, so `start.s` leaves a copy here.
pub static mut USER_FUSES: [u32; 8] = UNREAD;

pub fn devices(delay: impl DelayNs + 'static) -> Devices {
    // SAFETY: Nothing has written it since the start.
    let rows = unsafe { (&raw const USER_FUSES).read_volatile() };
    let efuses = Efuses(Key::new(core::array::from_fn(|byte| rows[byte / 4].to_be_bytes()[byte % 4])));
    if super::is_emulated() {
        return Devices::emulated(efuses);
    }
    let tpm = || Box::new(Tpm::new(Spi::new(devices::SPI_1), delay)) as Box<dyn DeviceKey>;
    let efuses = (rows != UNREAD).then_some(efuses).ok_or("the eFUSEs cannot be read under Trusted Firmware");
    Devices::of_board(efuses, clocks::has_released_spi().then(tpm))
}
