//! Vector and floating-point instructions. Their values are not logged, so the rules are coarser.

use std::ops::Range;

use yaxpeax_arm::armv8::a64::{Opcode, Operand, SIMDSizeCode};

use crate::shadow::{Flags, Leak, Step};

/// Parts of the names of the instructions that read their destination too.
const ACCUMULATING: [&str; 16] = [
    "mla", "mls", "aba", "adalp", "sra", "sri", "sli", "bsl", "bit", "bif", "tbx", "qadd", "aese", "aesd", "sha", "n2",
];

pub fn bytes(size: SIMDSizeCode) -> usize {
    use SIMDSizeCode::*;
    1 << [B, H, S, D].iter().position(|&own| own == size).unwrap_or(4)
}

/// The register that an operand names, or the first of them, and the bytes in it.
pub fn place(operand: Operand) -> Option<(usize, Range<usize>)> {
    use Operand::*;
    let (number, size, lane) = match operand {
        SIMDRegister(size, number) | SIMDRegisterElements(size, number, _) | SIMDRegisterGroup(size, number, ..) => {
            (number, size, 0)
        }
        SIMDRegisterElementsLane(_, number, size, lane) | SIMDRegisterGroupLane(number, size, _, lane) => {
            (number, size, lane)
        }
        _ => return None,
    };
    let start = usize::from(lane) * bytes(size);
    Some((number.into(), start..start + bytes(size)))
}

fn ones(bytes: usize) -> u128 {
    u128::MAX >> (128 - 8 * bytes)
}

impl Step<'_> {
    pub fn vector(&mut self) -> Result<(), Leak> {
        use Opcode::*;
        let (opcode, [target, sources @ ..]) = (self.instruction.opcode, self.instruction.operands);
        self.reads_more_than_probes = true;
        let own = self.secret(target)?;
        let mut given = sources.iter().try_fold(0, |any, &source| Ok(any | self.secret(source)?))?;
        let is_immediate = place(sources[0]).is_none() && matches!(opcode, ORR | BIC);
        if is_immediate || ACCUMULATING.iter().any(|part| self.name.contains(part)) {
            given |= own;
        }
        let element = if let Operand::SIMDRegisterElements(_, _, size) = target { bytes(size) } else { 16 };
        let lanes = (0..16).step_by(element).map(|start| ones(element) << (8 * start));

        let secret = match opcode {
            FCMP | FCMPE | FCCMP | FCCMPE => {
                self.shadow.flags = Flags::all(own | given != 0);
                return Ok(());
            }
            EOR if sources[0] == sources[1] => 0,
            AND | BIC | ORR | ORN | EOR | NOT | BSL | BIT | BIF | INS | UMOV | FMOV | MOVI | MVNI => given,
            DUP => (0..16).step_by(element).fold(0, |all, start| all | (given & ones(element)) << (8 * start)),
            ADD | SUB | NEG | CMEQ | CMHI | CMHS | CMGT | CMGE | CMTST | SHL | USHR | SSHR | UMAX | UMIN => {
                lanes.filter(|lane| given & lane != 0).sum()
            }
            _ if given == 0 => 0,
            _ => u128::MAX,
        };
        match (target, place(target)) {
            (_, None) => self.write(target, secret as u64)?,
            (Operand::SIMDRegisterElementsLane(..), Some((number, span))) => {
                let lane = ones(span.len()) << (8 * span.start);
                self.shadow.v[number] = self.shadow.v[number] & !lane | secret << (8 * span.start) & lane;
            }
            (_, Some((number, span))) => self.shadow.v[number] = secret & ones(span.len()),
        }
        if matches!(opcode, FDIV | FSQRT) && given != 0 { Err(Leak::Division) } else { Ok(()) }
    }

    /// From its lowest bit on. A table's registers count as one.
    fn secret(&mut self, operand: Operand) -> Result<u128, Leak> {
        Ok(match (operand, place(operand)) {
            (Operand::SIMDRegisterGroup(_, first, _, count), _) => {
                (first..first + u16::from(count)).fold(0, |any, number| any | self.shadow.v[usize::from(number % 32)])
            }
            (_, Some((number, span))) => self.shadow.v[number] >> (8 * span.start) & ones(span.len()),
            (Operand::ConditionCode(condition), _) => self.shadow.flags.decide(condition).into(),
            (Operand::ImmediateDouble(_) | Operand::ImmShiftMSL(..), _) => 0,
            _ => self.read(operand)?.secret.into(),
        })
    }
}
