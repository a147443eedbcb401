//! Turns `isa.toml` and `boards.toml` into Rust constants and enums.

use std::fmt::{Result, Write};
use std::path::PathBuf;
use std::{env, fs};

use toml::{Table, Value};

fn entries(value: &Value) -> &Table {
    value.as_table().expect("a table")
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}

fn constants(out: &mut String, table: &Value, kind: &str) -> Result {
    entries(table)
        .iter()
        .try_for_each(|(name, value)| writeln!(out, "pub const {}: {kind} = {value};", name.to_uppercase()))
}

/// Writes one field's constant and returns the bits that it covers.
fn field(out: &mut String, name: &str, value: &Value) -> std::result::Result<u128, std::fmt::Error> {
    let [low, width] = [0, 1].map(|i| value[i].as_integer().expect("a bit position"));
    writeln!(out, "pub const {}: crate::Field = crate::Field {{ low: {low}, width: {width} }};", name.to_uppercase())?;
    Ok(((1 << width) - 1) << low)
}

fn encodings(out: &mut String, name: &str, format: &Value) -> Result {
    writeln!(out, "pub mod {name} {{")?;
    let opcode = field(out, "opcode", &format["opcode"])?;
    for (op, encoding) in entries(&format["ops"]) {
        writeln!(out, "pub mod {op} {{ pub const OPCODE: u64 = {};", encoding["opcode"])?;
        for (name, position) in entries(&encoding["fields"]) {
            assert_eq!(field(out, name, position)? & opcode, 0, "{op}.{name} overlaps the opcode");
        }
        writeln!(out, "}}")?;
    }
    writeln!(out, "}}")
}

fn enumeration(out: &mut String, name: &str, values: &Value) -> Result {
    let name = camel_case(name);
    let (mut variants, mut codes, mut names) = (String::new(), String::new(), String::new());
    for (text, code) in entries(values) {
        let variant = camel_case(text);
        write!(variants, "{variant} = {code},")?;
        write!(codes, "{code} => Some(Self::{variant}),")?;
        write!(names, "Self::{variant} => {text:?},")?;
    }
    writeln!(
        out,
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum {name} {{ {variants} }}
        impl {name} {{
            pub const fn from_code(code: u64) -> Option<Self> {{ match code {{ {codes} _ => None }} }}
            pub const fn name(self) -> &'static str {{ match self {{ {names} }} }}
        }}"
    )
}

/// The field widths are those that have a timing.
fn widths(out: &mut String, timings: &Value) -> Result {
    let (mut variants, mut all, mut arms) = (String::new(), String::new(), String::new());
    for (bits, timing) in entries(timings) {
        let fields = entries(timing).iter().map(|(name, cycles)| format!("{name}: {cycles}"));
        write!(variants, "W{bits} = {bits},")?;
        write!(all, "Width::W{bits},")?;
        write!(arms, "Width::W{bits} => crate::Timing {{ {} }},", Vec::from_iter(fields).join(", "))?;
    }
    writeln!(
        out,
        "/// The size of a data word.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Width {{ {variants} }}
        impl Width {{
            /// From the narrowest.
            pub const ALL: &[Width] = &[{all}];
            #[inline]
            pub const fn timing(self) -> crate::Timing {{ match self {{ {arms} }} }}
        }}"
    )
}

fn generate(isa: &Table) -> std::result::Result<String, std::fmt::Error> {
    let out = &mut String::new();
    widths(out, &isa["timing"])?;
    constants(out, &isa["core"], "usize")?;
    for (name, values) in entries(&isa["enums"]) {
        enumeration(out, name, values)?;
    }
    writeln!(out, "pub(crate) mod layout {{ pub mod operand {{")?;
    for (name, position) in entries(&isa["operand"]) {
        field(out, name, position)?;
    }
    writeln!(out, "}}")?;
    encodings(out, "instruction", &isa["instruction"])?;
    encodings(out, "command", &isa["command"])?;

    writeln!(out, "}} pub mod sequencer {{")?;
    constants(out, &isa["sequencer"], "u64")?;
    writeln!(out, "}} pub mod fabric {{")?;
    constants(out, &isa["fabric"], "u32")?;
    writeln!(out, "}} pub mod dma {{")?;
    constants(out, &isa["dma"], "usize")?;
    writeln!(out, "}}")?;
    Ok(std::mem::take(out))
}

/// The fields of a Rust struct.
fn fields(table: &Value, names: &[&str]) -> String {
    names.iter().map(|name| format!("{name}: {},", table[name])).collect()
}

/// What keeps a region that reaches 4 GiB from a 32-bit target.
fn condition(kib: &Value) -> &'static str {
    if kib[1].as_integer() < Some(4 << 20) { "" } else { "#[cfg(target_pointer_width = \"64\")]" }
}

fn chip(out: &mut String, name: &str, chip: &Value) -> Result {
    let mut own = fields(chip, &["family", "registers", "interrupt", "port_bits", "megahertz", "processor_megahertz"]);
    own += &fields(chip, &["probe_nanos", "line_nanos", "instruction_ratio", "rust_target", "qemu", "qemu_machine"]);
    let limits: String = entries(&chip["limits"]).iter().map(|(name, mib)| format!("{name}: {mib} << 20,")).collect();
    let [slowest, fastest] = ["slowest_megahertz", "fastest_megahertz"].map(|key| &chip[key]);
    let range = |kib: &Value| format!("{} << 10..{} << 10", kib[0], kib[1]);
    let regions = entries(&chip["memory"]).iter().map(|(region, kib)| format!("({region:?}, {}),", range(kib)));
    writeln!(
        out,
        "pub mod {name} {{
        use super::{{Chip, Limits}};
        pub const CHIP: &Chip = &Chip {{
            name: {name:?}, {own} megahertz_range: {slowest}..={fastest}, limits: Limits {{ {limits} }},
            window: {}, memory: &[{}]
        }};",
        range(&chip["memory"]["window"]),
        String::from_iter(regions)
    )?;
    for (region, kib) in entries(&chip["memory"]) {
        let (condition, region) = (condition(kib), region.to_uppercase());
        writeln!(out, "{condition} pub const {region}: core::ops::Range<usize> = {};", range(kib))?;
    }
    let arenas = entries(&chip["memory"]).iter().filter(|(region, _)| *region == "heap" || region.ends_with("tables"));
    let mut arenas: Vec<_> = arenas.map(|(_, kib)| kib).collect();
    arenas.sort_by_key(|kib| kib[0].as_integer());
    let (condition, count) = (condition(arenas[arenas.len() - 1]), arenas.len());
    let arenas: String = arenas.into_iter().map(|kib| range(kib) + ",").collect();
    writeln!(out, "/// The regions of the heap, from the lowest.")?;
    writeln!(out, "{condition} pub const ARENAS: [core::ops::Range<usize>; {count}] = [{arenas}]; }}")
}

fn boards(out: &mut String, description: &Table) -> Result {
    let text = |value: &Value| value.as_str().expect("a name").to_owned();
    let default = &description["default"]["config"];
    let chip_of = |board: &Value| text(&description["boards"][text(board)]["chip"]);
    let default_chip = chip_of(&description["configs"][text(default)]["board"]);
    writeln!(out, "pub const DEFAULT_CONFIG: &str = {default};")?;
    writeln!(out, "pub const DEFAULT_CHIP: &Chip = {default_chip}::CHIP;")?;
    writeln!(out, "pub mod clock {{")?;
    constants(out, &description["clock"], "u64")?;
    writeln!(out, "}} pub mod ddr {{")?;
    constants(out, &description["ddr"], "u64")?;
    writeln!(out, "}}")?;
    writeln!(out, "pub const BOARDS: &[Board] = &[")?;
    for (name, board) in entries(&description["boards"]) {
        let sizes = fields(board, &["dsps", "luts", "flip_flops", "bram36s", "urams"]);
        writeln!(out, "Board {{ name: {name:?}, {sizes} }},")?;
    }
    writeln!(out, "]; pub const CONFIGS: &[Config] = &[")?;
    for (name, config) in entries(&description["configs"]) {
        let (board, width) = (config.get("board").and_then(Value::as_str), &config["width"]);
        let chip = config.get("board").map_or(default_chip.clone(), chip_of);
        let rest =
            format!("chip: {chip}::CHIP, width: Width::W{width}, {}", fields(config, &["cores", "global_words"]));
        writeln!(out, "Config {{ name: {name:?}, board: {board:?}, {rest} }},")?;
    }
    let chips = entries(&description["chips"]);
    let all: String = chips.keys().map(|name| format!("{name}::CHIP,")).collect();
    writeln!(out, "]; pub const CHIPS: &[&Chip] = &[{all}];")?;
    chips.iter().try_for_each(|(name, own)| chip(out, name, own))
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let read = |path| {
        println!("cargo::rerun-if-changed={path}");
        fs::read_to_string(path)
    };
    let (folder, mut text) = (PathBuf::from(env::var("OUT_DIR")?), String::new());
    fs::write(folder.join("description.rs"), generate(&read("isa.toml")?.parse()?)?)?;
    boards(&mut text, &read("../../boards.toml")?.parse()?)?;
    Ok(fs::write(folder.join("boards.rs"), text)?)
}
