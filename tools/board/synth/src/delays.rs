//! The timing model, in picoseconds. The wires' delays are a guess.

pub type Picoseconds = f32;

/// Of one family of programmable logic.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    pub clock_to_q: Picoseconds,
    pub lut: Picoseconds,
    pub wide_mux: Picoseconds,
    pub lut_ram_from_address: Picoseconds,
    pub lut_ram_from_clock: Picoseconds,
    /// With its output register, and without.
    pub block_ram: Picoseconds,
    pub bare_block_ram: Picoseconds,
    pub into_carry: Picoseconds,
    pub carry_bit: Picoseconds,
    pub out_of_carry: Picoseconds,
    /// Its multiplier and its adder, with no register between them. A path through the multiplier alone is charged as much.
    pub dsp: Picoseconds,
    pub dsp_adder: Picoseconds,
    pub dsp_from_clock: Picoseconds,
    /// How much longer its wires take than an UltraScale+'s.
    pub wires: f32,
}

impl Delays {
    /// Speed grade -2, from the table that RapidWright publishes and, for the DSP, from a Vivado report. Where they have
    /// no figure, a block RAM's is that with its register, and a DSP's are a LUT RAM's and those of its whole way.
    pub const ULTRASCALE: Delays = Delays {
        clock_to_q: 77.0,
        lut: 100.0,
        wide_mux: 70.0,
        lut_ram_from_address: 150.0,
        lut_ram_from_clock: 400.0,
        block_ram: 1000.0,
        bare_block_ram: 1000.0,
        into_carry: 200.0,
        carry_bit: 49.0 / 8.0,
        out_of_carry: 116.0,
        dsp: 1510.0,
        dsp_adder: 1510.0,
        dsp_from_clock: 400.0,
        wires: 1.0,
    };

    /// The Artix-7 fabric of a Zynq-7020, from Project X-Ray's figures in Yosys's library of cells.
    pub const SERIES_7: Delays = Delays {
        clock_to_q: 303.0,
        lut: 127.0,
        wide_mux: 217.0,
        lut_ram_from_address: 127.0,
        lut_ram_from_clock: 1153.0,
        block_ram: 882.0,
        bare_block_ram: 2454.0,
        into_carry: 394.0,
        carry_bit: 114.0 / 4.0,
        out_of_carry: 199.0,
        dsp: 2970.0,
        dsp_adder: 1474.0,
        dsp_from_clock: 435.0,
        wires: 2.0,
    };

    /// By Yosys's name.
    pub fn of(family: &str) -> Option<Delays> {
        [("xcup", Delays::ULTRASCALE), ("xc7", Delays::SERIES_7)].into_iter().find(|it| it.0 == family).map(|it| it.1)
    }

    /// A wire that leaves its slice.
    pub fn wire(&self, routing: Routing, loads: u32) -> Picoseconds {
        let loads = loads as f32;
        self.wires * routing.wire_factor * (180.0 + 30.0 * loads.log2() + 35.0 * loads.sqrt())
    }
}

/// What depends on how full the chip is.
#[derive(Clone, Copy, Debug)]
pub struct Routing {
    wire_factor: f32,
    pub skew_and_jitter: Picoseconds,
}

impl Routing {
    pub const PLAIN: Routing = Routing { wire_factor: 1.0, skew_and_jitter: 250.0 };
    pub const CROWDED: Routing = Routing { wire_factor: 1.5, skew_and_jitter: 400.0 };
}
