//! Budgets and delays, on netlists that are small enough to work out by hand.

use scotopic_synth::budget::Resources;
use scotopic_synth::delays::{Delays, Routing};
use scotopic_synth::netlist::Netlist;
use scotopic_synth::timing::{Design, Path};
use serde_json::{Map, Value, json};

/// A cell's type, and the input and output that the chain runs through.
type Link = (&'static str, &'static str, &'static str);

const LUT: Link = ("LUT6", "I0", "O");
const DSP: Link = ("DSP48E2", "A", "P");
const FLIP_FLOP: Link = ("FDRE", "D", "Q");
const LUT_RAM: Link = ("RAM32M16", "ADDRA", "DOA");

/// A half adder's LUT and a carry chain. Each cell adds one bit, since the chain leaves by its lowest carry.
fn addition(bits: usize) -> Vec<Link> {
    [vec![LUT, ("CARRY4", "S", "CO")], vec![("CARRY4", "CI", "CO"); bits - 1]].concat()
}

/// With `closed`, the last cell drives the first.
fn chain(links: &[Link], closed: bool) -> Netlist {
    let cells: Map<_, _> = (0..links.len())
        .map(|index| {
            let (kind, input, output) = links[index];
            let source = if closed && index == 0 { links.len() } else { index };
            let directions = json!({ input: "input", output: "output" });
            let connections = json!({ input: [source], output: [index + 1] });
            (index.to_string(), json!({ "type": kind, "port_directions": directions, "connections": connections }))
        })
        .collect();
    let ports = json!({ "y": { "direction": "output", "bits": [links.len()] } });
    Netlist::parse(json!({ "modules": { "Top": { "ports": ports, "cells": cells } } }).to_string().as_bytes()).unwrap()
}

fn worst(netlist: &Netlist, routing: Routing) -> anyhow::Result<Path> {
    Ok(Design::new(netlist, "Top", Delays::ULTRASCALE)?.worst_paths(routing, 1)?.remove(0))
}

fn period(parts: &[&[Link]]) -> f32 {
    worst(&chain(&parts.concat(), false), Routing::PLAIN).unwrap().period
}

/// With one load.
const WIRE: f32 = 215.0;
/// From the clock to the first register's output, and the skew.
const ENDS: f32 = 77.0 + 250.0;

#[test]
fn each_cell_and_each_wire_between_slices_adds_its_delay() {
    assert_eq!(period(&[&[LUT; 3]]), ENDS + 3.0 * 100.0 + 4.0 * WIRE);
    assert_eq!(period(&[&[LUT; 3], &[FLIP_FLOP], &[LUT]]), ENDS + 3.0 * (100.0 + WIRE));
    assert_eq!(period(&[&[LUT, ("MUXF7", "I0", "O")]]), ENDS + 170.0 + 2.0 * WIRE);
    assert_eq!(period(&[&[LUT, ("MUXF7", "S", "O")]]), ENDS + 170.0 + 3.0 * WIRE);
    assert_eq!(period(&[&[DSP]]), ENDS + 1510.0 + 2.0 * WIRE);
    assert_eq!(period(&[&addition(64), &[FLIP_FLOP]]), ENDS + WIRE + 100.0 + 200.0 + 8.0 * 49.0 + 116.0);
    assert_eq!(worst(&chain(&[LUT], false), Routing::CROWDED).unwrap().period, 77.0 + 400.0 + 100.0 + 3.0 * WIRE);
}

#[test]
fn memories_are_slow_from_their_clock_and_a_block_rams_register_is_its_own() {
    assert_eq!(period(&[&[LUT_RAM]]), ENDS + 150.0 + 2.0 * WIRE);
    assert_eq!(period(&[&[("RAM32M16", "DIA", "DOA")]]), 250.0 + 400.0 + WIRE);
    assert_eq!(period(&[&[("RAMB36E2", "A", "D"), FLIP_FLOP, LUT]]), 250.0 + 1000.0 + 100.0 + 2.0 * WIRE);
}

#[test]
fn the_7_series_has_slower_cells_and_wires_and_a_block_ram_is_slower_without_its_register() {
    let period = |links: &[Link]| {
        let netlist = chain(links, false);
        Design::new(&netlist, "Top", Delays::SERIES_7).unwrap().worst_paths(Routing::PLAIN, 1).unwrap()[0].period
    };
    assert_eq!(period(&[("DSP48E1", "A", "P")]), 303.0 + 250.0 + 2970.0 + 4.0 * WIRE);
    assert_eq!(period(&[("RAMB36E1", "A", "D"), LUT]), 250.0 + 2454.0 + 127.0 + 4.0 * WIRE);
}

#[test]
fn loads_add_up_across_modules_and_a_clock_has_none() {
    let cells =
        |count: usize, cell: &dyn Fn(usize) -> Value| Map::from_iter((0..count).map(|i| (i.to_string(), cell(i))));
    let register = |i| {
        let connections = json!({ "C": [0], "CE": [1], "Q": [2 + i] });
        json!({ "type": "FDRE", "port_directions": { "Q": "output" }, "connections": connections })
    };
    let bank = |enable: Value| json!({ "type": "Bank", "connections": { "clock": [0], "enable": [enable] } });
    let ports =
        json!({ "clock": { "direction": "input", "bits": [0] }, "enable": { "direction": "input", "bits": [1] } });
    let modules = json!({
        "Bank": { "ports": ports, "cells": cells(64, &register) },
        "Top": { "cells": cells(8, &|i| bank(if i < 4 { 1.into() } else { "1".into() })) },
    });
    let netlist = Netlist::parse(json!({ "modules": modules }).to_string().as_bytes()).unwrap();
    let Path { period, loads, .. } = worst(&netlist, Routing::PLAIN).unwrap();
    assert_eq!((period, loads), (ENDS + 180.0 + 30.0 * 8.0 + 35.0 * 16.0, 256));
}

#[test]
fn a_loop_or_an_unknown_cell_is_an_error() {
    assert!(worst(&chain(&[LUT; 3], true), Routing::PLAIN).is_err_and(|error| error.to_string().contains("loop")));
    assert!(worst(&chain(&[LUT, FLIP_FLOP], true), Routing::PLAIN).is_ok());
    let latch = chain(&[("LDCE", "D", "Q")], false);
    assert!(worst(&latch, Routing::PLAIN).is_err() && Resources::of(&latch, "Top").is_err());
}

#[test]
fn lut_ram_counts_as_luts_and_block_ram_in_halves() {
    let links = [LUT, LUT_RAM, ("SRL16E", "D", "Q"), ("RAMB18E2", "A", "D"), ("RAMB36E2", "A", "D"), DSP, FLIP_FLOP];
    let expected = Resources { dsps: 1, luts: 10, flip_flops: 1, bram18s: 3, urams: 0 };
    assert_eq!(Resources::of(&chain(&links, false), "Top").unwrap(), expected);
}

#[test]
fn one_more_than_the_budget_fails_in_each_kind() {
    let budget = Resources::chip("zcu102").unwrap().budget();
    assert!(budget.beyond(budget).is_empty());
    let over = Resources { dsps: 2301, luts: 205_001, flip_flops: 410_001, bram18s: 1601, urams: 1 };
    assert_eq!(over.beyond(budget), ["DSP", "LUT", "flip-flop", "BRAM36", "URAM"]);
    let shares = Resources { dsps: 1139, luts: 87_600, flip_flops: 175_201, bram18s: 252, urams: 0 };
    assert_eq!(Resources::chip("kv260").unwrap().budget(), shares);
    let shares = Resources { dsps: 200, luts: 39_791, flip_flops: 79_582, bram18s: 245, urams: 0 };
    assert_eq!(Resources::chip("zedboard").unwrap().budget(), shares);
}
