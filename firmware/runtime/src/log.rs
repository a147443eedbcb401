//! defmt frames on the UART. A request that succeeds logs nothing, since the UART is slow.

use core::cell::RefCell;

use critical_section::Mutex;
use defmt::Encoder;
use embedded_io::Write;
use scotopic_drivers::Uart;
use scotopic_http::Refusal;

pub(crate) fn refusal(refusal: &Refusal) {
    defmt::warn!("refused a request: {=str}", refusal.code);
}

static OUTPUT: Mutex<RefCell<Option<(Encoder, Uart)>>> = Mutex::new(RefCell::new(None));

pub fn init(uart: Option<Uart>) {
    critical_section::with(|section| OUTPUT.replace(section, uart.map(|uart| (Encoder::new(), uart))));
}

fn with_output(action: impl FnOnce(&mut (Encoder, Uart))) {
    critical_section::with(|section| OUTPUT.borrow_ref_mut(section).as_mut().map(action));
}

fn sink(output: &mut impl Write) -> impl FnMut(&[u8]) {
    |bytes| _ = output.write_all(bytes)
}

#[defmt::global_logger]
struct Logger;

// SAFETY: One CPU logs, and no interrupt handler does. Only a panic can start a frame inside
// another, and that spoils the frames but no memory.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        with_output(|(encoder, uart)| encoder.start_frame(sink(uart)));
    }

    unsafe fn write(bytes: &[u8]) {
        with_output(|(encoder, uart)| encoder.write(bytes, sink(uart)));
    }

    unsafe fn release() {
        with_output(|(encoder, uart)| encoder.end_frame(sink(uart)));
    }

    unsafe fn flush() {
        with_output(|(_, uart)| _ = uart.flush());
    }
}
