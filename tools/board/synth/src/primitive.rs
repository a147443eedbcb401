//! The cells that the checks understand. Any other cell is an error, so none goes uncounted.

use anyhow::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    /// An inverter counts as one too.
    Lut,
    /// Joins LUTs inside a slice.
    WideMux,
    Carry,
    FlipFlop,
    Dsp,
    /// LUT RAM or a shift register, with the LUTs that it takes. It reads without a clock.
    LutMemory(u64),
    /// With its size in 18-kilobit halves.
    BlockRam(u64),
    UltraRam,
}

impl Primitive {
    pub fn named(kind: &str) -> Result<Primitive> {
        Ok(match kind {
            "LUT1" | "LUT2" | "LUT3" | "LUT4" | "LUT5" | "LUT6" | "INV" => Primitive::Lut,
            "MUXF7" | "MUXF8" | "MUXF9" => Primitive::WideMux,
            "CARRY4" => Primitive::Carry,
            "FDRE" | "FDSE" | "FDCE" | "FDPE" => Primitive::FlipFlop,
            "DSP48E1" | "DSP48E2" => Primitive::Dsp,
            "SRL16E" | "SRLC32E" => Primitive::LutMemory(1),
            "RAM32M" | "RAM64M" => Primitive::LutMemory(4),
            "RAM32M16" | "RAM64M8" => Primitive::LutMemory(8),
            "RAMB18E1" | "RAMB18E2" => Primitive::BlockRam(1),
            "RAMB36E1" | "RAMB36E2" => Primitive::BlockRam(2),
            "URAM288" => Primitive::UltraRam,
            _ => bail!("the netlist has a cell of the unknown type {kind}"),
        })
    }

    pub fn is_clock(self, pin: &str) -> bool {
        pin.contains("CLK") || (self, pin) == (Primitive::FlipFlop, "C")
    }
}
