//! The peripherals' clocks and resets, which the first-stage loader has set.

use scotopic_drivers::Uart;

use super::devices::{CRL_APB, UARTS};

const ETHERNET_CLOCK: usize = 0x05c;
const ETHERNET_RESETS: usize = 0x230;
const OTHER_RESETS: usize = 0x238;

const GEM_3: u32 = 1 << 3;
const UART_0: u32 = 1 << 1;
const SPI_1: u32 = 1 << 4;
const SD_1: u32 = 1 << 6;
const WATCHDOG: u32 = 1 << 15;
// ETHERNET_CLOCK has two dividers in a row.
const FIRST_DIVISOR: u32 = 8;
const SECOND_DIVISOR: u32 = 16;
const DIVISOR: u32 = 0x3f;

pub fn has_released_ethernet_and_sd() -> bool {
    CRL_APB.read(ETHERNET_RESETS) & GEM_3 == 0 && CRL_APB.read(OTHER_RESETS) & SD_1 == 0
}

/// The KV260 has its TPM there.
pub fn has_released_spi() -> bool {
    CRL_APB.read(OTHER_RESETS) & SPI_1 == 0
}

pub fn release_watchdog() {
    CRL_APB.modify(OTHER_RESETS, |resets| resets & !WATCHDOG);
}

/// The first that the loader has set up: 0 on the ZCU102, 1 on the KV260.
pub fn uart() -> Option<Uart> {
    let number = (0..UARTS.len()).find(|&number| CRL_APB.read(OTHER_RESETS) & UART_0 << number == 0)?;
    Some(Uart::new(UARTS[number]))
}

/// Of the clock that GEM3 sends to the PHY.
pub fn transmit_divisor() -> u32 {
    [FIRST_DIVISOR, SECOND_DIVISOR]
        .iter()
        .map(|lowest| (CRL_APB.read(ETHERNET_CLOCK) >> lowest & DIVISOR).max(1))
        .product()
}

pub fn set_transmit_divisors([first, second]: [u32; 2]) {
    let rest = CRL_APB.read(ETHERNET_CLOCK) & !(DIVISOR << FIRST_DIVISOR | DIVISOR << SECOND_DIVISOR);
    CRL_APB.write(ETHERNET_CLOCK, rest | first << FIRST_DIVISOR | second << SECOND_DIVISOR);
}
