//! The timing model, in picoseconds.
//!
//! The cells' delays are those of an UltraScale+ of speed grade -2, from the table that RapidWright publishes and, for
//! the DSP, from a Vivado report. The wires' are a guess.

pub type Picoseconds = f32;

pub const CLOCK_TO_Q: Picoseconds = 77.0;
pub const LUT: Picoseconds = 100.0;
pub const WIDE_MUX: Picoseconds = 70.0;
pub const LUT_RAM_FROM_ADDRESS: Picoseconds = 150.0;
pub const LUT_RAM_FROM_CLOCK: Picoseconds = 400.0;
/// With its output register.
pub const BLOCK_RAM: Picoseconds = 1000.0;
pub const INTO_CARRY: Picoseconds = 200.0;
pub const CARRY_BIT: Picoseconds = 49.0 / 8.0;
pub const OUT_OF_CARRY: Picoseconds = 116.0;
/// Its multiplier and its adder, with no register between them. A path through only one of them is charged as much.
pub const DSP: Picoseconds = 1510.0;
/// From one of its registers. The table has no figure, so this is a LUT RAM's.
pub const DSP_FROM_CLOCK: Picoseconds = LUT_RAM_FROM_CLOCK;

/// What depends on how full the chip is.
#[derive(Clone, Copy, Debug)]
pub struct Routing {
    wire_factor: f32,
    pub skew_and_jitter: Picoseconds,
}

impl Routing {
    pub const PLAIN: Routing = Routing { wire_factor: 1.0, skew_and_jitter: 250.0 };
    pub const CROWDED: Routing = Routing { wire_factor: 1.5, skew_and_jitter: 400.0 };

    /// A wire that leaves its slice.
    pub fn wire(self, loads: u32) -> Picoseconds {
        let loads = loads as f32;
        self.wire_factor * (180.0 + 30.0 * loads.log2() + 35.0 * loads.sqrt())
    }
}
