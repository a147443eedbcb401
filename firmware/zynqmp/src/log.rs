//! defmt frames on the UART. A request that succeeds logs nothing, since the UART is slow.

use core::cell::RefCell;

use critical_section::Mutex;
use defmt::Encoder;
use scotopic_appliance::http::Refusal;

use crate::drivers::{timer, uart};

defmt::timestamp!("{=u64:us}", timer::uptime_nanos() / 1000);

pub fn refusal(refusal: &Refusal) {
    defmt::warn!("refused a request: {=str}", refusal.code);
}

static ENCODER: Mutex<RefCell<Encoder>> = Mutex::new(RefCell::new(Encoder::new()));

fn encode(action: impl FnOnce(&mut Encoder)) {
    critical_section::with(|section| action(&mut ENCODER.borrow_ref_mut(section)));
}

#[defmt::global_logger]
struct Logger;

// SAFETY: One CPU logs, and no interrupt handler does. Only a panic can start a frame inside
// another, and that spoils the frames but no memory.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        encode(|encoder| encoder.start_frame(uart::write));
    }

    unsafe fn write(bytes: &[u8]) {
        encode(|encoder| encoder.write(bytes, uart::write));
    }

    unsafe fn release() {
        encode(|encoder| encoder.end_frame(uart::write));
    }

    unsafe fn flush() {
        uart::flush();
    }
}
