//! The text of an expression.

use scotopic_lattice::circuit::MAX_NAME_BYTES;
use scotopic_text::excerpt;

use crate::Error;

const MAX_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 64;

/// An expression is these in postfix order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    Name(String),
    Integer(i64),
    Add,
    Subtract,
    Multiply,
    /// `@`.
    Dot,
    Negate,
    Rotate,
    Swap,
    Sum,
}

/// With the precedence of Python.
pub fn parse(text: &str) -> Result<Vec<Symbol>, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::Values(format!("an expression has at most {MAX_BYTES} bytes")));
    }
    let mut parser = Parser { rest: text.trim_start(), depth: 0, symbols: Vec::new() };
    parser.sum()?;
    if parser.rest.is_empty() { Ok(parser.symbols) } else { Err(parser.expected("+, -, * or @")) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    symbols: Vec<Symbol>,
}

impl Parser<'_> {
    fn expected(&self, what: &str) -> Error {
        let place = if self.rest.is_empty() { "its end".into() } else { excerpt(self.rest) };
        Error::Values(format!("the expression needs {what} at {place}"))
    }

    fn takes(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take(&mut self, mark: char) -> Result<(), Error> {
        if self.takes(mark) { Ok(()) } else { Err(self.expected(&format!("'{mark}'"))) }
    }

    fn chain(
        &mut self,
        operators: [(char, Symbol); 2],
        operand: fn(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        operand(self)?;
        while let Some((_, symbol)) = operators.iter().find(|(mark, _)| self.takes(*mark)) {
            operand(self)?;
            self.symbols.push(symbol.clone());
        }
        Ok(())
    }

    fn sum(&mut self) -> Result<(), Error> {
        self.chain([('+', Symbol::Add), ('-', Symbol::Subtract)], |parser| {
            parser.chain([('*', Symbol::Multiply), ('@', Symbol::Dot)], Self::factor)
        })
    }

    fn factor(&mut self) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::Values(format!("an expression nests at most {MAX_DEPTH} deep")));
        } else if self.takes('-') {
            self.factor()?;
            self.symbols.push(Symbol::Negate);
        } else if self.takes('(') {
            self.sum().and_then(|()| self.take(')'))?;
        } else {
            let symbol = self.word()?;
            self.symbols.push(symbol);
        }
        self.depth -= 1;
        Ok(())
    }

    fn word(&mut self) -> Result<Symbol, Error> {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let word = &self.rest[..self.rest.len() - rest.len()];
        let is_name = word.starts_with(|c: char| !c.is_ascii_digit()) && word.len() <= MAX_NAME_BYTES;
        let symbol = match word.parse() {
            Ok(integer) if !rest.starts_with('.') => Symbol::Integer(integer),
            _ if is_name => Symbol::Name(word.into()),
            _ => return Err(self.expected(&format!("an integer, or a name of up to {MAX_NAME_BYTES} letters,"))),
        };
        self.rest = rest.trim_start();
        if !is_name || !self.takes('(') {
            return Ok(symbol);
        }
        let function = match word {
            "rotate" => Symbol::Rotate,
            "swap" => Symbol::Swap,
            "sum" => Symbol::Sum,
            _ => return Err(Error::Values(format!("there is no function {word}; there are rotate, swap and sum"))),
        };
        self.sum()?;
        if function == Symbol::Rotate {
            self.take(',').and_then(|()| self.sum())?;
        }
        self.take(')').map(|()| function)
    }
}

#[test]
fn it_has_the_usual_precedence_and_names_the_place_of_a_fault() {
    use Symbol::*;
    let name = |name: &str| Name(name.into());
    assert_eq!(
        parse(" a - -2*rotate(m @ b1, 3) ").unwrap(),
        [name("a"), Integer(2), Negate, name("m"), name("b1"), Dot, Integer(3), Rotate, Multiply, Subtract]
    );
    for (text, cause) in [
        ("", "at its end"),
        ("a / b", r#"+, -, * or @ at "/ b""#),
        ("0.5 * a", "an integer"),
        ("rotate(a)", "','"),
        ("mean(a)", "no function mean"),
        (&"(".repeat(99), "nests"),
    ] {
        assert!(parse(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}
