//! The clocks and resets, which the first-stage loader has set.

use scotopic_drivers::Uart;

use crate::devices::{SLCR, UARTS};

const LOCK: usize = 0x004;
const UNLOCK: usize = 0x008;
const ARM_PLL: usize = 0x100;
const IO_PLL: usize = 0x108;
const ARM_CLOCK: usize = 0x120;
const BUS_CLOCKS: usize = 0x12c;
const ETHERNET_CLOCK: usize = 0x140;
const UART_CLOCKS: usize = 0x154;

// BUS_CLOCKS
const GEM_0: u32 = 1 << 6;
const SD_0: u32 = 1 << 10;
// ETHERNET_CLOCK has two dividers in a row. ARM_CLOCK has the first.
const FIRST_DIVISOR: u32 = 8;
const SECOND_DIVISOR: u32 = 20;
const DIVISOR: u32 = 0x3f;

pub fn write(offset: usize, value: u32) {
    SLCR.write(UNLOCK, 0xdf0d);
    SLCR.write(offset, value);
    SLCR.write(LOCK, 0x767b);
}

/// The processor's period in nanoseconds, as a numerator and a denominator.
///
/// No register gives the board's crystal. But every design that `make bitstream` builds has its I/O PLL at 1 GHz.
pub fn processor_period() -> [u32; 2] {
    let [arm, io] = [ARM_PLL, IO_PLL].map(|pll| (SLCR.read(pll) >> 12 & 0x7f).max(1));
    [io * (SLCR.read(ARM_CLOCK) >> FIRST_DIVISOR & DIVISOR).max(1), arm]
}

pub fn has_clocked_ethernet_and_sd() -> bool {
    SLCR.read(BUS_CLOCKS) & (GEM_0 | SD_0) == GEM_0 | SD_0
}

/// The first that the loader has set up: 1 on the ZedBoard, 0 on the PYNQ-Z2.
pub fn uart() -> Option<Uart> {
    let number = (0..UARTS.len()).find(|&number| SLCR.read(UART_CLOCKS) >> number & 1 == 1)?;
    Some(Uart::new(UARTS[number]))
}

/// Of the clock that GEM0 sends to the PHY.
pub fn transmit_divisor() -> u32 {
    [FIRST_DIVISOR, SECOND_DIVISOR]
        .iter()
        .map(|lowest| (SLCR.read(ETHERNET_CLOCK) >> lowest & DIVISOR).max(1))
        .product()
}

pub fn set_transmit_divisors([first, second]: [u32; 2]) {
    let rest = SLCR.read(ETHERNET_CLOCK) & !(DIVISOR << FIRST_DIVISOR | DIVISOR << SECOND_DIVISOR);
    write(ETHERNET_CLOCK, rest | first << FIRST_DIVISOR | second << SECOND_DIVISOR);
}
