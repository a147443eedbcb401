//! The peripherals' clocks and resets, which the first-stage loader has set.

use super::register::registers;

registers!(0xff5e_0000: ETHERNET_CLOCK = 0x05c, ETHERNET_RESETS = 0x230, OTHER_RESETS = 0x238);

const GEM_3: u32 = 1 << 3;
const UART_0: u32 = 1 << 1;
const SD_1: u32 = 1 << 6;
// ETHERNET_CLOCK has two dividers in a row.
const FIRST_DIVISOR: u32 = 8;
const SECOND_DIVISOR: u32 = 16;
const DIVISOR: u32 = 0x3f;

pub fn has_released_ethernet_and_sd() -> bool {
    ETHERNET_RESETS.read() & GEM_3 == 0 && OTHER_RESETS.read() & SD_1 == 0
}

pub fn has_released_uart(number: usize) -> bool {
    OTHER_RESETS.read() & UART_0 << number == 0
}

/// The clock that GEM3 sends to the PHY.
pub struct TransmitClock {
    /// What gives the 125 MHz of a gigabit link. No PLL is fast enough to need more than one divider.
    divisor: u32,
}

impl TransmitClock {
    pub fn as_loaded() -> Self {
        let field = |lowest: u32| (ETHERNET_CLOCK.read() >> lowest & DIVISOR).max(1);
        Self { divisor: field(FIRST_DIVISOR) * field(SECOND_DIVISOR) }
    }

    /// RGMII runs at 125, 25 or 2.5 MHz.
    pub fn set(&self, megabits: u32) {
        let slowdown = (500 / megabits).max(1);
        let rest = ETHERNET_CLOCK.read() & !(DIVISOR << FIRST_DIVISOR | DIVISOR << SECOND_DIVISOR);
        ETHERNET_CLOCK.write(rest | self.divisor << FIRST_DIVISOR | slowdown << SECOND_DIVISOR);
    }
}
