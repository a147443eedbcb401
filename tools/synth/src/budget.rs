//! What a design uses, and what it may use.

use anyhow::{Result, bail};

use crate::netlist::Netlist;
use crate::primitive::Primitive;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub dsps: u64,
    /// LUT RAM and shift registers included.
    pub luts: u64,
    pub flip_flops: u64,
    /// Each is half a BRAM36.
    pub bram18s: u64,
    pub urams: u64,
}

const XCZU9EG: Resources = Resources { dsps: 2520, luts: 274_080, flip_flops: 548_160, bram18s: 2 * 912, urams: 0 };
const XCK26: Resources = Resources { dsps: 1248, luts: 117_120, flip_flops: 234_240, bram18s: 2 * 144, urams: 64 };

/// The part of the XCZU9EG that the fabric may take. Other chips give the same shares.
const BUDGET: Resources = Resources { dsps: 2300, luts: 205_000, flip_flops: 410_000, bram18s: 2 * 800, urams: 0 };

impl Resources {
    /// The chip on a configuration's board.
    pub fn chip(config: &str) -> Result<Resources> {
        match config {
            "zcu102" | "zcu102-384" => Ok(XCZU9EG),
            "kv260" => Ok(XCK26),
            _ => bail!("{config} is not a board: name zcu102, zcu102-384 or kv260"),
        }
    }

    /// The part of this chip that the fabric may take.
    pub fn budget(self) -> Resources {
        Resources {
            dsps: self.dsps * BUDGET.dsps / XCZU9EG.dsps,
            luts: self.luts * BUDGET.luts / XCZU9EG.luts,
            flip_flops: self.flip_flops * BUDGET.flip_flops / XCZU9EG.flip_flops,
            bram18s: self.bram18s * BUDGET.bram18s / XCZU9EG.bram18s,
            urams: BUDGET.urams,
        }
    }

    /// What a module uses, with all that it holds.
    pub fn of(netlist: &Netlist, module: &str) -> Result<Resources> {
        let mut used = Resources::default();
        used.count(netlist, module)?;
        Ok(used)
    }

    fn count(&mut self, netlist: &Netlist, module: &str) -> Result<()> {
        for cell in netlist.module(module)?.cells.values() {
            if netlist.submodule(&cell.kind).is_some() {
                self.count(netlist, &cell.kind)?;
                continue;
            }
            match Primitive::named(&cell.kind)? {
                Primitive::Lut => self.luts += 1,
                Primitive::LutMemory(luts) => self.luts += luts,
                Primitive::FlipFlop => self.flip_flops += 1,
                Primitive::Dsp => self.dsps += 1,
                Primitive::BlockRam(halves) => self.bram18s += halves,
                Primitive::UltraRam => self.urams += 1,
                Primitive::WideMux | Primitive::Carry => {}
            }
        }
        Ok(())
    }

    /// Each kind's name and amount, with block RAM in BRAM36.
    pub fn amounts(self) -> [(&'static str, f64); 5] {
        [
            ("DSP48E2", self.dsps as f64),
            ("LUT", self.luts as f64),
            ("flip-flop", self.flip_flops as f64),
            ("BRAM36", self.bram18s as f64 / 2.0),
            ("URAM", self.urams as f64),
        ]
    }

    /// The kinds of which this uses more than `budget`.
    pub fn beyond(self, budget: Resources) -> Vec<&'static str> {
        let pairs = self.amounts().into_iter().zip(budget.amounts());
        pairs.filter(|((_, used), (_, allowed))| used > allowed).map(|((name, _), _)| name).collect()
    }
}
