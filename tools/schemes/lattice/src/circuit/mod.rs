//! An expression as a circuit, which an appliance takes as a key.

mod expression;
mod gates;
mod matrix;
mod request;
mod scheme;

use std::collections::BTreeMap;

use expression::Symbol;
use gates::{Gates, Wire};
pub use request::run;
pub use scheme::{Plain, Scheme};
use scotopic_lattice::circuit::Input;
pub use scotopic_lattice::circuit::{Circuit, RELINEARISATION, Wiring};

use crate::{Error, File};

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Operand {
    Plain(Plain),
    /// A ciphertext that will state that it has at most so many values, if there is such a number.
    Encrypted(Option<usize>),
}

impl Operand {
    /// For this very ciphertext.
    pub fn of(text: &File) -> Operand {
        Operand::Encrypted(text.contents.and_then(|contents| Some(contents.bound?.length)))
    }
}

#[derive(Clone)]
enum Value {
    Plain(Plain),
    Encrypted(Wire),
}

/// The names in an expression, each once, in their order.
pub fn names(expression: &str) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for symbol in expression::parse(expression)? {
        if let Symbol::Name(name) = symbol {
            names.extend((!names.contains(&name)).then_some(name));
        }
    }
    Ok(names)
}

/// The file of a circuit. Its inputs are the encrypted operands, in the order of the [`names`]. With `is_modular` its
/// plain operands are residues, and so is whatever is computed from them.
pub fn compile(
    expression: &str,
    operands: &BTreeMap<String, Operand>,
    scheme: &dyn Scheme,
    is_modular: bool,
) -> Result<Vec<u8>, Error> {
    let (names, degree, mut inputs) = (names(expression)?, scheme.label().parameters.degree(), Vec::new());
    if let Some(name) = operands.keys().find(|name| !names.contains(name)) {
        return Err(Error::Values(format!("the expression does not use {name:?}")));
    }
    for name in names {
        match operands.get(&name) {
            None => return Err(Error::Values(format!("nothing is given for {name}"))),
            Some(Operand::Encrypted(length)) => inputs.push(Input { name, length: length.unwrap_or(degree) }),
            Some(Operand::Plain(_)) => {}
        }
    }
    let (mut gates, mut stack) = (Gates::new(scheme, inputs, is_modular), Vec::new());
    for symbol in expression::parse(expression)? {
        let mut pop = || stack.pop().expect("the parser gave each operator its operands");
        let value = match symbol {
            Symbol::Integer(integer) => Value::Plain(Plain::Integer(integer)),
            Symbol::Name(name) => match &operands[&name] {
                Operand::Plain(plain) => Value::Plain(plain.clone()),
                Operand::Encrypted(_) => Value::Encrypted(gates.input(&name).expect("it is an input")),
            },
            Symbol::Negate => negate(&mut gates, pop())?,
            Symbol::Swap => Value::Encrypted(gates.swap(encrypted(pop(), "swap")?)?),
            Symbol::Sum => Value::Encrypted(gates.sum(encrypted(pop(), "sum")?)?),
            operator => {
                let (second, first) = (pop(), pop());
                apply(&mut gates, operator, first, second)?
            }
        };
        stack.push(value);
    }
    gates.finish(encrypted(stack.remove(0), "the expression")?)
}

fn encrypted(value: Value, user: &str) -> Result<Wire, Error> {
    match value {
        Value::Encrypted(wire) => Ok(wire),
        Value::Plain(_) => Err(Error::Values(format!("{user} needs an encrypted operand"))),
    }
}

fn negate(gates: &mut Gates, value: Value) -> Result<Value, Error> {
    match value {
        Value::Plain(plain) => plain.times(-1).map(Value::Plain),
        Value::Encrypted(wire) => gates.negate(wire).map(Value::Encrypted),
    }
}

fn apply(gates: &mut Gates, operator: Symbol, first: Value, second: Value) -> Result<Value, Error> {
    use Value::{Encrypted, Plain as Clear};
    let wire = match (operator, first, second) {
        (Symbol::Rotate, a, Clear(Plain::Integer(steps))) => gates.rotate(encrypted(a, "rotate")?, steps),
        (Symbol::Rotate, ..) => Err(Error::Values("rotate takes an integer for its steps".into())),
        (Symbol::Dot, Clear(Plain::Matrix(rows)), Encrypted(a)) => matrix::multiply(gates, rows, a),
        (Symbol::Dot, Encrypted(a), Clear(Plain::Matrix(rows))) => {
            let column = |j: usize| rows.iter().filter_map(|row| row.get(j).copied()).collect();
            matrix::multiply(gates, (0..rows.first().map_or(0, Vec::len)).map(column).collect(), a)
        }
        (Symbol::Dot, a, b) => {
            let products = encrypted(apply(gates, Symbol::Multiply, a, b)?, "@")?;
            gates.sum(products)
        }
        (Symbol::Subtract, Encrypted(a), Encrypted(b)) => gates.subtract(a, b),
        (Symbol::Subtract, a, b) => return negate(gates, b).and_then(|b| apply(gates, Symbol::Add, a, b)),
        (Symbol::Add, Encrypted(a), Encrypted(b)) => gates.add(a, b),
        (Symbol::Add, Encrypted(a), Clear(b)) | (Symbol::Add, Clear(b), Encrypted(a)) => gates.add_plain(a, &b),
        (_, Encrypted(a), Encrypted(b)) => gates.multiply(a, b),
        (_, Encrypted(a), Clear(b)) | (_, Clear(b), Encrypted(a)) => gates.multiply_plain(a, &b),
        (Symbol::Multiply, Clear(Plain::Integer(a)), Clear(b))
        | (Symbol::Multiply, Clear(b), Clear(Plain::Integer(a))) => {
            return b.times(a).map(Clear);
        }
        _ => Err(Error::Values("an operator has two plain operands; combine them first".into())),
    };
    wire.map(Encrypted)
}
