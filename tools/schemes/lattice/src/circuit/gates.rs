//! Gates for each operation on encrypted values. Equal gates are one gate.

use std::collections::{HashMap, VecDeque};

use scotopic_lattice::circuit::{Circuit, Gate, Input, MAX_GATES, RELINEARISATION, Wiring};

use super::{Plain, Scheme};
use crate::{Bound, Contents, Error, File, Packing};

/// An encrypted value, whose slots after so many are zero.
#[derive(Clone, Copy)]
pub struct Wire {
    pub value: usize,
    pub length: usize,
}

pub struct Gates<'a> {
    scheme: &'a dyn Scheme,
    is_modular: bool,
    wiring: Wiring,
    values: HashMap<Gate, usize>,
    plaintexts: Vec<Vec<[u8; 8]>>,
    /// The exponent of each key.
    keys: Vec<usize>,
}

impl<'a> Gates<'a> {
    /// With `is_modular`, its plaintexts have no bounds.
    pub fn new(scheme: &'a dyn Scheme, inputs: Vec<Input>, is_modular: bool) -> Gates<'a> {
        let wiring = Wiring { label: scheme.label(), inputs, gates: Vec::new(), plaintexts: Vec::new() };
        Gates { scheme, is_modular, wiring, values: HashMap::new(), plaintexts: Vec::new(), keys: Vec::new() }
    }

    pub fn degree(&self) -> usize {
        self.wiring.label.parameters.degree()
    }

    pub fn input(&self, name: &str) -> Option<Wire> {
        let value = self.wiring.inputs.iter().position(|input| input.name == name)?;
        Some(Wire { value, length: self.wiring.inputs[value].length })
    }

    fn gate(&mut self, gate: Gate, length: usize) -> Result<Wire, Error> {
        let Wiring { inputs, gates, .. } = &mut self.wiring;
        let value = *self.values.entry(gate).or_insert_with(|| {
            gates.push(gate);
            inputs.len() + gates.len() - 1
        });
        let fault = || Error::Values(format!("the expression needs more than the limit of {MAX_GATES} gates"));
        (gates.len() <= MAX_GATES).then_some(Wire { value, length }).ok_or_else(fault)
    }

    fn key(&mut self, exponent: usize) -> usize {
        self.keys.extend((!self.keys.contains(&exponent)).then_some(exponent));
        self.keys.iter().position(|&own| own == exponent).expect("it was just added")
    }

    pub fn add(&mut self, a: Wire, b: Wire) -> Result<Wire, Error> {
        self.gate(Gate::Add(a.value, b.value), a.length.max(b.length))
    }

    pub fn subtract(&mut self, a: Wire, b: Wire) -> Result<Wire, Error> {
        self.gate(Gate::Subtract(a.value, b.value), a.length.max(b.length))
    }

    pub fn negate(&mut self, a: Wire) -> Result<Wire, Error> {
        self.gate(Gate::Negate(a.value), a.length)
    }

    pub fn multiply(&mut self, a: Wire, b: Wire) -> Result<Wire, Error> {
        self.key(RELINEARISATION);
        self.gate(Gate::Multiply(a.value, b.value), a.length.min(b.length))
    }

    pub fn add_plain(&mut self, a: Wire, b: &Plain) -> Result<Wire, Error> {
        let (plaintext, length) = self.plain(b)?;
        self.gate(Gate::AddPlain(a.value, plaintext), a.length.max(length))
    }

    pub fn multiply_plain(&mut self, a: Wire, b: &Plain) -> Result<Wire, Error> {
        let (plaintext, length) = self.plain(b)?;
        self.gate(Gate::MultiplyPlain(a.value, plaintext), a.length.min(length))
    }

    /// By values that are part of something whose bound is this.
    pub fn multiply_part(&mut self, a: Wire, values: &[i64], magnitude: u64) -> Result<Wire, Error> {
        let plaintext = self.plaintext(values, magnitude)?;
        self.gate(Gate::MultiplyPlain(a.value, plaintext), a.length.min(values.len()))
    }

    fn plain(&mut self, plain: &Plain) -> Result<(usize, usize), Error> {
        let values = match plain {
            Plain::Integer(value) if self.scheme.packing() == Packing::Slots => vec![*value; self.degree()],
            Plain::Matrix(_) => return Err(Error::Values("a matrix goes only with @".into())),
            _ => plain.values(),
        };
        Ok((self.plaintext(&values, self.magnitude(plain)?)?, values.len()))
    }

    /// The bound shows in the result's, so that of several values is rounded up to a power of two.
    pub fn magnitude(&self, plain: &Plain) -> Result<u64, Error> {
        let parameters = &self.wiring.label.parameters;
        let (own, largest) =
            (plain.values().into_iter().map(i64::unsigned_abs).fold(1, u64::max), parameters.largest_magnitude());
        if own > largest && !self.is_modular {
            let plaintext_modulus = parameters.plaintext_modulus();
            return Err(Error::TooLarge { what: format!("the plain value {own}"), plaintext_modulus, largest });
        }
        Ok(if matches!(plain, Plain::Integer(_)) { own } else { own.next_power_of_two().min(largest) })
    }

    fn plaintext(&mut self, values: &[i64], magnitude: u64) -> Result<usize, Error> {
        let (degree, t) = (self.degree(), self.wiring.label.parameters.plaintext_modulus() as i64);
        if !(1..=degree).contains(&values.len()) {
            return Err(Error::Values(format!("a plain operand has {} values, not 1 to {degree}", values.len())));
        }
        let residues = (0..degree).map(|i| values.get(i).map_or(0, |value| value.rem_euclid(t) as u64)).collect();
        self.plaintexts.push(self.scheme.encode(residues)?.into_iter().map(u64::to_le_bytes).collect());
        let packing = self.scheme.packing();
        let length = if packing == Packing::Slots { degree } else { values.len() };
        self.wiring
            .plaintexts
            .push(Contents { packing, bound: (!self.is_modular).then_some(Bound { magnitude, length }) });
        Ok(self.plaintexts.len() - 1)
    }

    /// To the left, within each half of the slots.
    pub fn rotate(&mut self, a: Wire, steps: i64) -> Result<Wire, Error> {
        let order = 2 * self.degree();
        self.substitute(a, (0..steps.rem_euclid(order as i64 / 4)).fold(1, |power, _| 3 * power % order))
    }

    pub fn swap(&mut self, a: Wire) -> Result<Wire, Error> {
        self.substitute(a, 2 * self.degree() - 1)
    }

    /// The total, in every slot.
    pub fn sum(&mut self, mut a: Wire) -> Result<Wire, Error> {
        for level in 0..self.degree().ilog2() {
            let other = if level == 0 { self.swap(a)? } else { self.rotate(a, 1 << (level - 1))? };
            a = self.add(a, other)?;
        }
        Ok(a)
    }

    /// X to X^`exponent`, by the fewest keys.
    fn substitute(&mut self, a: Wire, exponent: usize) -> Result<Wire, Error> {
        if self.scheme.packing() != Packing::Slots {
            return Err(Error::Values("rotate, swap, sum and @ need BFV's slots, and these are coefficients".into()));
        }
        let (order, keys) = (2 * self.degree(), self.scheme.rotations());
        let (mut paths, mut queue) = (HashMap::from([(1, Vec::new())]), VecDeque::from([1]));
        while let Some(from) = queue.pop_front().filter(|_| !paths.contains_key(&exponent)) {
            for &key in &keys {
                let (to, path) = (from * key % order, [&paths[&from][..], &[key]].concat());
                paths.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    path
                });
            }
        }
        let lack = if keys.is_empty() { "needs a rotation key" } else { "has a rotation that the rotation key lacks" };
        let path = paths.remove(&exponent).ok_or_else(|| Error::Values(format!("the expression {lack}")))?;
        path.into_iter().try_fold(a, |a, exponent| {
            let key = self.key(exponent);
            self.gate(Gate::Rotate(a.value, key), self.degree())
        })
    }

    /// The circuit's file.
    pub fn finish(mut self, result: Wire) -> Result<Vec<u8>, Error> {
        // The last value is the result.
        if result.value + 1 != self.wiring.inputs.len() + self.wiring.gates.len() {
            self.multiply_plain(result, &Plain::Integer(1))?;
        }
        let files: Vec<_> = self.keys.iter().map(|&exponent| self.scheme.key(exponent)).collect::<Result<_, _>>()?;
        let mut keys = Vec::new();
        for (&exponent, file) in self.keys.iter().zip(&files) {
            let key = File::parse(file, self.wiring.kinds()[1])?;
            self.wiring.label.check_match(&key.label, ["a ciphertext or a key", "another key"])?;
            self.wiring.label = self.wiring.label.joined(&key.label);
            keys.push((exponent, key));
        }
        let plaintexts = self.plaintexts.iter().map(Vec::as_slice).collect();
        let file = Circuit { wiring: self.wiring, plaintexts, keys }.to_bytes()?;
        Circuit::parse(&file)?;
        Ok(file)
    }
}
