//! What a design uses, and what it may use.

use anyhow::{Context, Result};
use scotopic_isa::boards::{Board, Config};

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

/// The part of the ZCU102's chip that the fabric may take. Other chips give the same shares.
const BUDGET: Resources = Resources { dsps: 2300, luts: 205_000, flip_flops: 410_000, bram18s: 2 * 800, urams: 0 };

impl Resources {
    /// The chip on a configuration's board.
    pub fn chip(config: &str) -> Result<Resources> {
        let board = Config::named(config).and_then(|config| Board::named(config.board?));
        let Board { dsps, luts, flip_flops, bram36s, urams, .. } =
            board.with_context(|| format!("boards.toml has no configuration {config} with a board"))?;
        Ok(Resources { dsps, luts, flip_flops, bram18s: 2 * bram36s, urams })
    }

    /// The part of this chip that the fabric may take.
    pub fn budget(self) -> Resources {
        let whole = Resources::chip("zcu102").expect("boards.toml has it");
        Resources {
            dsps: self.dsps * BUDGET.dsps / whole.dsps,
            luts: self.luts * BUDGET.luts / whole.luts,
            flip_flops: self.flip_flops * BUDGET.flip_flops / whole.flip_flops,
            bram18s: self.bram18s * BUDGET.bram18s / whole.bram18s,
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
            ("DSP", self.dsps as f64),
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
