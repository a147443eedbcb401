//! Programs from assembly text, in the disassembler's syntax.

use std::collections::BTreeMap;
use std::str::FromStr;

use scotopic_isa::{
    Arithmetic, Base, Call, DATA_WORDS, Finish, Index, Instruction, LANES, Operand, Operation, PROGRAM_INSTRUCTIONS,
};

const BASES: [Base; 3] = [Base::X, Base::Y, Base::Z];
const FINISHES: [Finish; 3] = [Finish::Reduce, Finish::Shift, Finish::Flush];

/// A program that was written as text. Letter case has no meaning.
#[derive(Debug)]
pub struct Source {
    pub program: Vec<Instruction>,
    labels: BTreeMap<String, u16>,
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Source, String> {
        let (text, mut labels, mut statements) =
            (text.to_lowercase().replace("\r\n", "\n"), BTreeMap::new(), Vec::new());
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let mut line = line.split([';', '#']).next().unwrap_or_default();
            if let Some((label, rest)) = line.split_once(':') {
                line = rest;
                if labels.insert(label.trim().into(), statements.len() as u16).is_some() {
                    return Err(format!("line {number}: the label {:?} is already in use", label.trim()));
                }
            }
            // A disassembly starts each line with its address.
            let line = line.trim().trim_start_matches(|c: char| c.is_ascii_digit()).trim();
            statements.extend((!line.is_empty()).then_some((number, line)));
            if statements.len() > PROGRAM_INSTRUCTIONS {
                return Err(format!("line {number}: a core holds {PROGRAM_INSTRUCTIONS} instructions"));
            }
        }
        let mut source = Source { program: Vec::new(), labels };
        for (number, line) in statements {
            source.program.push(source.instruction(line).map_err(|cause| format!("line {number}: {cause}"))?);
        }
        if source.program.is_empty() { Err("it has no instruction".into()) } else { Ok(source) }
    }
}

impl Source {
    /// Where this label stands.
    pub fn address(&self, label: &str) -> Option<u16> {
        self.labels.get(&label.to_lowercase()).copied()
    }

    fn instruction(&self, line: &str) -> Result<Instruction, String> {
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let fields: Vec<_> = rest.split(',').map(str::trim).collect();
        Ok(match (name, &fields[..]) {
            ("mac", &[product]) => mac(product, None)?,
            ("mac", &[product, finish]) => mac(product, Some(finish))?,
            ("add" | "sub", &[dst, a, b]) => {
                let operation = if name == "add" { Operation::Add } else { Operation::Sub };
                Instruction::Arithmetic(Arithmetic { operation, dst: operand(dst)?, a: operand(a)?, b: operand(b)? })
            }
            ("index", &[a, lane, ref bases @ ..]) => {
                let moved = bases.iter().map(|name| base(name)).collect::<Result<Vec<_>, _>>()?;
                let lane = number(lane, "a lane", 0, LANES - 1)? as u8;
                Instruction::Index(Index { a: operand(a)?, lane, bases: BASES.map(|base| moved.contains(&base)) })
            }
            ("call", &[target, x, y, z, ref count @ ..]) if count.len() <= 1 => Instruction::Call(Call {
                target: match self.address(target) {
                    Some(address) => address,
                    None => number(target, "a label or an address", 0, PROGRAM_INSTRUCTIONS - 1)? as u16,
                },
                bases: [operand(x)?, operand(y)?, operand(z)?],
                count: count.first().map_or(Ok(1), |count| number(count, "a count", 1, Call::MAX_COUNT))? as u16,
            }),
            ("ret", &[""]) => Instruction::Ret { strides: [0; 3] },
            ("ret", &[x, y, z]) => Instruction::Ret { strides: [offset(x)?, offset(y)?, offset(z)?] },
            _ => return Err(usage(name)),
        })
    }
}

fn usage(name: &str) -> String {
    let example = match name {
        "mac" => "mac 2 * x[0] * y[0], reduce z[0]",
        "add" => "add z[0], x[0], y[0]",
        "sub" => "sub z[0], x[0], y[0]",
        "index" => "index y[0], 0, x",
        "call" => "call label, x[0], y[0], z[0], 8",
        "ret" => "ret 1, 1, 1",
        _ => return format!("{name:?} is not one of mac, add, sub, index, call and ret"),
    };
    format!("`{name}` is written as in `{example}`")
}

fn mac(product: &str, finish: Option<&str>) -> Result<Instruction, String> {
    let (scale, a, b) = match Vec::from_iter(product.split('*').map(str::trim))[..] {
        [a, b] => (1, a, b),
        [scale, a, b] => (number(scale, "a scale", -isize::from(i8::MAX), i8::MAX as usize)? as i8, a, b),
        _ => return Err(usage("mac")),
    };
    let (finish, dst) = match finish {
        None => (Finish::Keep, Operand::at(0)),
        Some(text) => {
            let named = FINISHES.into_iter().find_map(|finish| Some((finish, text.strip_prefix(finish.name())?)));
            let (finish, dst) = named.ok_or_else(|| format!("{text:?} does not start with reduce, shift or flush"))?;
            (finish, operand(dst)?)
        }
    };
    let operation = Operation::Mac { scale, finish };
    Ok(Instruction::Arithmetic(Arithmetic { operation, dst, a: operand(a)?, b: operand(b)? }))
}

fn operand(text: &str) -> Result<Operand, String> {
    let parts = text.strip_suffix(']').and_then(|text| text.split_once('['));
    let (name, inside) = parts.ok_or_else(|| format!("{text:?} is not an operand, such as x[2] or [40]"))?;
    let base = if name.trim().is_empty() { Base::Absolute } else { base(name.trim())? };
    Ok(Operand { base, offset: offset(inside.trim())? })
}

fn base(name: &str) -> Result<Base, String> {
    BASES.into_iter().find(|base| base.name() == name).ok_or_else(|| format!("{name:?} is not x, y or z"))
}

/// Addresses wrap, so it may be negative.
fn offset(text: &str) -> Result<u16, String> {
    let words = DATA_WORDS as isize;
    Ok(number(text, "an offset", 1 - words, DATA_WORDS - 1)?.rem_euclid(words) as u16)
}

fn number(text: &str, what: &str, least: isize, most: usize) -> Result<isize, String> {
    let value = text.parse().ok().filter(|value| (least..=most as isize).contains(value));
    value.ok_or_else(|| format!("{text:?} is not {what} from {least} to {most}"))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn every_instruction_reads_back_from_its_disassembly() {
        let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
        // The bits that an opcode from one to six may use.
        let used: [u64; 6] =
            [0x3_ffff_ffff_fff0, 0xff_ffff_fff0, 0xff_ffff_fff0, !0xf, 0x3f_f3ff_3ff0, 0x7f00_0fff_0000];
        for (opcode, used) in (1..).zip(used) {
            let program: Vec<_> =
                (0..500).filter_map(|_| Instruction::decode(rng.r#gen::<u64>() & used | opcode)).collect();
            assert!(program.len() > 300, "opcode {opcode}");
            let lines: Vec<_> = program.iter().enumerate().map(|(at, it)| format!("{at:6}  {it}  ; a note")).collect();
            assert_eq!(lines.join("\r\n").to_uppercase().parse::<Source>().unwrap().program, program);
        }
    }

    #[test]
    fn labels_and_short_forms_stand_for_the_long_ones() {
        let short: Source =
            "call Step, x[-1], y[0], [7]\n ret\n\nstep: mac x[0]*y[0] # keep\nret -1, 0, 2".parse().unwrap();
        let long: Source =
            "call 2, x[1023], y[0], [7], 1\nret 0, 0, 0\nmac 1 * x[0] * y[0]\nret 1023, 0, 2".parse().unwrap();
        assert_eq!((short.address("STEP"), short.program), (Some(2), long.program));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let mistakes = [
            ("mul z[0], x[0], y[0]", "not one of"),
            ("add z[0], x[0]", "is written as"),
            ("mac 128 * x[0] * y[0]", "a scale from -127 to 127"),
            ("mac x[0] * y[0], keep z[0]", "reduce, shift or flush"),
            ("sub z[1024], x[0], y[0]", "an offset"),
            ("sub w[0], x[0], y[0]", "not x, y or z"),
            ("call nowhere, x[0], y[0], z[0]", "a label"),
            ("call 0, x[0], y[0], z[0], 0", "a count"),
            ("index x[0], 16, y", "a lane"),
            ("main:", "already in use"),
        ];
        for (line, cause) in mistakes {
            let error = format!("main:\n{line}").parse::<Source>().unwrap_err();
            assert!(error.starts_with("line 2: ") && error.contains(cause), "{error}");
        }
    }
}
