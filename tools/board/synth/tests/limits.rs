//! Each limit holds at its value and fails one past it, on netlists that are single chains of cells.

use scotopic_isa::Width::W256;
use scotopic_synth::budget::Resources;
use scotopic_synth::depth::measure;
use scotopic_synth::netlist::Netlist;
use serde_json::{Map, json};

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

fn passes(parts: &[&[Link]]) -> bool {
    measure(&chain(&parts.concat(), false), "Top", W256).unwrap().violations.is_empty()
}

#[test]
fn eight_lut_levels_pass_and_nine_fail() {
    assert!(passes(&[&[LUT; 8]]) && passes(&[&[LUT; 8], &[FLIP_FLOP], &[LUT; 8]]));
    assert!(!passes(&[&[LUT; 9]]) && !passes(&[&[LUT; 9], &[FLIP_FLOP]]));
    assert!(!passes(&[&[LUT; 4], &[LUT_RAM], &[LUT; 4]]));
}

#[test]
fn a_short_addition_counts_among_the_levels() {
    assert!(passes(&[&addition(31), &[LUT; 6]]) && passes(&[&addition(10), &addition(10), &[LUT; 4]]));
    assert!(!passes(&[&addition(32), &[LUT; 6]]) && !passes(&[&addition(10), &addition(10), &[LUT; 5]]));
}

#[test]
fn a_field_wide_addition_leaves_room_for_two_levels() {
    assert!(passes(&[&[LUT], &addition(271), &[LUT]]));
    assert!(!passes(&[&[LUT], &addition(256), &[LUT; 2]]));
    assert!(!passes(&[&addition(272)]));
    assert!(!passes(&[&addition(128), &addition(128)]));
}

#[test]
fn a_multiplication_leaves_room_for_its_addition_alone() {
    assert!(passes(&[&[DSP], &addition(48)]));
    assert!(!passes(&[&[DSP], &addition(49)]) && !passes(&[&[LUT, DSP], &addition(8)]) && !passes(&[&[DSP; 2]]));
}

#[test]
fn a_loop_or_an_unknown_cell_is_an_error() {
    assert!(measure(&chain(&[LUT; 3], true), "Top", W256).is_err_and(|error| error.to_string().contains("loop")));
    assert!(measure(&chain(&[LUT, FLIP_FLOP], true), "Top", W256).is_ok());
    let latch = chain(&[("LDCE", "D", "Q")], false);
    assert!(measure(&latch, "Top", W256).is_err() && Resources::of(&latch, "Top").is_err());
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
    assert_eq!(over.beyond(budget), ["DSP48E2", "LUT", "flip-flop", "BRAM36", "URAM"]);
    let shares = Resources { dsps: 1139, luts: 87_600, flip_flops: 175_201, bram18s: 252, urams: 0 };
    assert_eq!(Resources::chip("kv260").unwrap().budget(), shares);
}
