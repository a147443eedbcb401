//! A whole computation as a key: its gates, and the plaintexts and the switching keys that they use.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_compute::Error;
use scotopic_protocol::file::Reader;
use scotopic_protocol::within;

use crate::contents::{Bound, Contents, Operation, Packing};
use crate::files::{File, Kind, Label};

pub const MAX_INPUTS: usize = 32;
pub const MAX_GATES: usize = 4096;
pub const MAX_NAME_BYTES: usize = 28;
const MAX_KEYS: usize = 64;
/// In the place of a rotation's exponent, it marks the key that follows a product.
pub const RELINEARISATION: usize = 1;

/// Values are numbered: first the inputs, and then each gate's result. The last is the circuit's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Add(usize, usize),
    Subtract(usize, usize),
    Multiply(usize, usize),
    Negate(usize),
    /// A value and a plaintext.
    AddPlain(usize, usize),
    MultiplyPlain(usize, usize),
    /// A value and a key.
    Rotate(usize, usize),
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    /// Unless this is n, a ciphertext must state that its values after so many are zero.
    pub length: usize,
}

/// What remains of a circuit without its polynomials.
#[derive(Clone, Debug)]
pub struct Wiring {
    pub label: Label,
    pub inputs: Vec<Input>,
    pub gates: Vec<Gate>,
    pub plaintexts: Vec<Contents>,
}

pub struct Circuit<'a> {
    pub wiring: Wiring,
    /// The coefficients of each plaintext, which are below t.
    pub plaintexts: Vec<&'a [[u8; 8]]>,
    /// Each has the form of a relinearisation key, with g for the rotation X to X^g, or [`RELINEARISATION`].
    pub keys: Vec<(usize, File<'a>)>,
}

impl Gate {
    /// Its code, and its two numbers.
    fn fields(self) -> [usize; 3] {
        match self {
            Gate::Add(a, b) => [1, a, b],
            Gate::Subtract(a, b) => [2, a, b],
            Gate::Multiply(a, b) => [3, a, b],
            Gate::Negate(a) => [4, a, 0],
            Gate::AddPlain(a, b) => [5, a, b],
            Gate::MultiplyPlain(a, b) => [6, a, b],
            Gate::Rotate(a, b) => [7, a, b],
        }
    }

    fn from_fields(fields @ [_, a, b]: [usize; 3]) -> Option<Gate> {
        let pairs = [Gate::Add, Gate::Subtract, Gate::Multiply, Gate::AddPlain, Gate::MultiplyPlain, Gate::Rotate];
        pairs.map(|gate| gate(a, b)).into_iter().chain([Gate::Negate(a)]).find(|gate| gate.fields() == fields)
    }

    /// The values that it takes.
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let [_, a, b] = self.fields();
        [a, b].into_iter().take(if matches!(self, Gate::Add(..) | Gate::Subtract(..) | Gate::Multiply(..)) {
            2
        } else {
            1
        })
    }
}

impl Wiring {
    /// The kinds of its ciphertexts, and of its keys.
    pub fn kinds(&self) -> [Kind; 2] {
        kinds(self.label.kind)
    }

    /// The contents of the result, from those of the inputs. It refuses what might wrap.
    pub fn contents(&self, operands: &[Option<Contents>]) -> Result<Option<Contents>, Error> {
        let (parameters, wrong) = (&self.label.parameters, |message| Error::unprocessable("wrong_parameters", message));
        if operands.len() != self.inputs.len() {
            let [wanted, found] = [self.inputs.len(), operands.len()];
            return Err(Error::malformed(format!("the circuit takes {wanted} ciphertexts, and there are {found}")));
        }
        for (Input { name, length }, contents) in self.inputs.iter().zip(operands) {
            if contents.and_then(|own| own.bound).map_or(parameters.degree(), |bound| bound.length) > *length {
                return Err(wrong(format!("the circuit needs {name} to state that it has at most {length} values")));
            }
        }
        let mut values = Vec::from(operands);
        for &gate in &self.gates {
            let plain = |index: usize| Some(self.plaintexts[index]);
            values.push(match gate {
                Gate::Add(a, b) | Gate::Subtract(a, b) => {
                    Operation::Add.contents([values[a], values[b]], parameters)?
                }
                Gate::Multiply(a, b) => Operation::Multiply.contents([values[a], values[b]], parameters)?,
                Gate::Negate(a) => values[a],
                Gate::AddPlain(a, b) => Operation::Add.contents([values[a], plain(b)], parameters)?,
                Gate::MultiplyPlain(a, b) => Operation::Multiply.contents([values[a], plain(b)], parameters)?,
                Gate::Rotate(a, _) if values[a].is_some_and(|own| own.packing != Packing::Slots) => {
                    return Err(wrong("only slots can be rotated, and an operand holds coefficients".into()));
                }
                Gate::Rotate(a, _) => {
                    let bound = values[a].and_then(|own| Some(Bound { length: parameters.degree(), ..own.bound? }));
                    Some(Contents { packing: Packing::Slots, bound })
                }
            });
        }
        Ok(values.pop().flatten())
    }

    /// What a listing shows of it.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let names = Vec::from_iter(self.inputs.iter().map(|input| input.name.as_str())).join(",");
        let own = [("inputs", names), ("gates", format!("{}", self.gates.len()))];
        self.label.parameters.details().into_iter().chain(own).collect()
    }
}

fn kinds(circuit: Kind) -> [Kind; 2] {
    match circuit {
        Kind::YasheCircuit => [Kind::YasheCiphertext, Kind::YasheEvaluationKey],
        _ => [Kind::BfvCiphertext, Kind::BfvRelinearisationKey],
    }
}

/// Up to four counts, in 16 bytes.
fn record<const N: usize>(body: &mut Reader) -> Result<[usize; N], Error> {
    let mut counts = [0; N];
    counts.iter_mut().try_for_each(|count| body.count().map(|own| *count = own))?;
    body.reserved(16 - 4 * N)?;
    Ok(counts)
}

fn input(body: &mut Reader, degree: usize) -> Result<Input, Error> {
    let length = within("the length of an input", body.count()?, 1, degree)?;
    let is_name =
        |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let name = str::from_utf8(body.take(MAX_NAME_BYTES)?).ok().map(|name| name.trim_end_matches('\0')).filter(is_name);
    Ok(Input { name: name.ok_or_else(|| Error::malformed("an input has no sound name"))?.into(), length })
}

impl<'a> Circuit<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Circuit<'a>, Error> {
        let kind = Kind::of(bytes).filter(|&kind| kind == Kind::YasheCircuit).unwrap_or(Kind::BfvCircuit);
        let (label, _, mut body) = Label::open(bytes, kind)?;
        let (parameters, [inputs, gates, plaintexts, keys]) = (&label.parameters, record(&mut body)?);
        let (degree, t) = (parameters.degree(), parameters.plaintext_modulus());
        let inputs = (0..within("the number of inputs", inputs, 1, MAX_INPUTS)?).map(|_| input(&mut body, degree));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let gates = (0..within("the number of gates", gates, 0, MAX_GATES)?).map(|index| {
            Gate::from_fields(record(&mut body)?).ok_or_else(|| Error::malformed(format!("gate {index} is unknown")))
        });
        let wiring = Wiring { label, inputs, gates: gates.collect::<Result<_, _>>()?, plaintexts: Vec::new() };
        let mut circuit = Circuit { wiring, plaintexts: Vec::new(), keys: Vec::new() };
        for index in 0..within("the number of plaintexts", plaintexts, 0, MAX_GATES)? {
            circuit.wiring.plaintexts.push(Contents::parse(&mut body, parameters)?);
            let coefficients = body.take(8 * degree)?.as_chunks().0;
            if coefficients.iter().any(|&coefficient| u64::from_le_bytes(coefficient) >= t) {
                return Err(Error::unprocessable("bad_value", format!("plaintext {index} is not below t")));
            }
            circuit.plaintexts.push(coefficients);
        }
        let label = Label { kind: kinds(kind)[1], ..label };
        for index in 0..within("the number of keys", keys, 0, MAX_KEYS)? {
            let [exponent] = record(&mut body)?;
            if exponent % 2 == 0 || exponent >= if kind == Kind::BfvCircuit { 2 * degree } else { 2 } {
                return Err(Error::malformed(format!("key {index} is for no rotation")));
            }
            circuit.keys.push((exponent, File::checked(label, None, body.take(label.bytes())?)?));
        }
        body.finish()?;
        circuit.check_gates().map(|()| circuit)
    }

    /// The key that follows a product, if it has one.
    pub fn relinearisation(&self) -> Option<usize> {
        self.keys.iter().position(|&(exponent, _)| exponent == RELINEARISATION)
    }

    fn check_gates(&self) -> Result<(), Error> {
        let is_sound = |index: usize, gate: Gate| {
            gate.operands().all(|value| value < self.wiring.inputs.len() + index)
                && match gate {
                    Gate::Multiply(..) => self.relinearisation().is_some(),
                    Gate::AddPlain(_, plaintext) | Gate::MultiplyPlain(_, plaintext) => {
                        plaintext < self.plaintexts.len()
                    }
                    Gate::Rotate(_, key) => {
                        self.keys.get(key).is_some_and(|&(exponent, _)| exponent != RELINEARISATION)
                    }
                    Gate::Add(..) | Gate::Subtract(..) | Gate::Negate(_) => true,
                }
        };
        let unsound = self.wiring.gates.iter().enumerate().position(|(index, &gate)| !is_sound(index, gate));
        unsound.map_or(Ok(()), |index| Err(Error::malformed(format!("gate {index} uses what the circuit lacks"))))
    }

    /// It checks nothing.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let record = |counts: &[usize]| -> [u8; 16] {
            counts.iter().rev().fold(0, |bits, &count| bits << 32 | u128::from(count as u32)).to_le_bytes()
        };
        let Wiring { label, inputs, gates, plaintexts } = &self.wiring;
        let mut body = Vec::from(record(&[inputs.len(), gates.len(), plaintexts.len(), self.keys.len()]));
        for Input { name, length } in inputs {
            body.extend((*length as u32).to_le_bytes());
            body.extend(name.bytes().chain([0; MAX_NAME_BYTES]).take(MAX_NAME_BYTES));
        }
        body.extend(gates.iter().flat_map(|gate| record(&gate.fields())));
        for (contents, coefficients) in plaintexts.iter().zip(&self.plaintexts) {
            body.extend(contents.to_bytes());
            body.extend_from_slice(coefficients.as_flattened());
        }
        for (exponent, key) in &self.keys {
            body.extend(record(&[*exponent]));
            body.extend_from_slice(key.coefficients);
        }
        label.write(&body)
    }
}
