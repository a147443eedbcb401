//! Runs Yosys and reads its JSON netlist.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

/// A net's number within its module, or a string for a constant.
pub(crate) type Bit = Value;

#[derive(Deserialize)]
pub struct Netlist {
    modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
pub(crate) struct Module {
    #[serde(default)]
    attributes: BTreeMap<String, Value>,
    #[serde(default)]
    pub ports: BTreeMap<String, Port>,
    pub cells: BTreeMap<String, Cell>,
    #[serde(default)]
    pub netnames: BTreeMap<String, Wire>,
}

#[derive(Deserialize)]
pub(crate) struct Port {
    pub direction: String,
    pub bits: Vec<Bit>,
}

#[derive(Deserialize)]
pub(crate) struct Wire {
    pub bits: Vec<Bit>,
}

#[derive(Deserialize)]
pub(crate) struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub port_directions: BTreeMap<String, String>,
    #[serde(default)]
    pub parameters: BTreeMap<String, Value>,
    pub connections: BTreeMap<String, Vec<Bit>>,
}

impl Cell {
    /// Whether a parameter is given, and is not zero. Yosys writes a number as a string of bits.
    pub fn has(&self, parameter: &str) -> bool {
        self.parameters.get(parameter).and_then(Value::as_str).is_some_and(|bits| bits.contains('1'))
    }
}

impl Netlist {
    /// Maps `top` to the cells of a family. Only instances marked `keep_hierarchy` stay apart, and equal ones are mapped
    /// once. Leaves `netlist.json` and `yosys.log` in `directory`.
    pub fn synthesise(yosys: &Path, verilog: &Path, top: &str, family: &str, directory: &Path) -> Result<Netlist> {
        fs::create_dir_all(directory).with_context(|| format!("cannot create {}", directory.display()))?;
        let (netlist, log) = (directory.join("netlist.json"), directory.join("yosys.log"));
        // The fabric's ports meet the processing system, not pins.
        let mut script = format!("synth_xilinx -family {family} -top {top} -flatten -noiopad -noclkbuf");
        // Yosys would move registers into a DSP48E1 whose modes the design has chosen.
        script += if family == "xc7" { " -nodsp; check -assert" } else { "; check -assert" };
        let output = Command::new(yosys)
            .args(["-q", "-p", &script, "-l"])
            .args([&log, Path::new("-o"), &netlist, verilog])
            .output()
            .with_context(|| format!("cannot run {}", yosys.display()))?;
        ensure!(output.status.success(), "Yosys failed on {}; see {}", verilog.display(), log.display());
        Netlist::parse(&fs::read(&netlist)?)
    }

    pub fn parse(json: &[u8]) -> Result<Netlist> {
        let mut netlist: Netlist = serde_json::from_slice(json).context("cannot read the netlist")?;
        netlist
            .modules
            .retain(|_, module| !["blackbox", "whitebox"].iter().any(|&kind| module.attributes.contains_key(kind)));
        for module in netlist.modules.values_mut() {
            module.cells.retain(|_, cell| cell.kind != "$scopeinfo");
        }
        Ok(netlist)
    }

    /// A module of the design, as opposed to a primitive of the chip.
    pub(crate) fn submodule(&self, name: &str) -> Option<&Module> {
        self.modules.get(name)
    }

    pub(crate) fn module(&self, name: &str) -> Result<&Module> {
        self.submodule(name).with_context(|| format!("the netlist has no module {name}"))
    }
}
