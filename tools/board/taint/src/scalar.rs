//! Arithmetic on the general registers.

use yaxpeax_arm::armv8::a64::{Opcode, Operand, ShiftStyle, SizeCode};

use crate::bits::Bits;
use crate::shadow::{Flags, Leak, Step, ones, width};

const UNKNOWN_CARRY: Bits = Bits { value: 0, secret: 1 };

pub fn sign_extended(word: u64, bits: u32) -> u64 {
    ((word << (64 - bits)) as i64 >> (64 - bits)) as u64
}

pub fn shifted(word: u64, style: ShiftStyle, amount: u32, bits: u32) -> u64 {
    use ShiftStyle::*;
    match style {
        LSL | UXTX | SXTX => word << amount,
        LSR => word >> amount,
        ASR => (sign_extended(word, bits) as i64 >> amount) as u64,
        ROR => word >> amount | word << ((bits - amount) % bits),
        UXTB => (word & ones(8)) << amount,
        UXTH => (word & ones(16)) << amount,
        UXTW => (word & ones(32)) << amount,
        SXTB => sign_extended(word, 8) << amount,
        SXTH => sign_extended(word, 16) << amount,
        SXTW => sign_extended(word, 32) << amount,
    }
}

impl Step<'_> {
    pub fn read(&mut self, operand: Operand) -> Result<Bits, Leak> {
        Ok(match operand {
            Operand::Nothing | Operand::Register(_, 31) | Operand::PCOffset(_) | Operand::SystemReg(_) => {
                Bits::default()
            }
            Operand::Register(size, number) | Operand::RegisterOrSP(size, number) => {
                self.get(number).moved(|word| word & ones(width(size)))
            }
            Operand::RegShift(style, amount, size, number) => self
                .read(Operand::Register(size, number))?
                .moved(|word| shifted(word, style, amount.into(), width(size))),
            Operand::Immediate(value) => Bits::public(value.into()),
            Operand::Imm64(value) => Bits::public(value),
            Operand::Imm16(value) => Bits::public(value.into()),
            Operand::ImmShift(value, shift) => Bits::public(u64::from(value) << shift),
            Operand::ConditionCode(code) => Bits::public(code.into()),
            _ => return Err(Leak::Unknown),
        })
    }

    pub fn scalar(&mut self) -> Result<(), Leak> {
        use Opcode::*;
        let (opcode, [target, first, second, third]) = (self.instruction.opcode, self.instruction.operands);
        let bits = if let Operand::Register(SizeCode::W, _) | Operand::RegisterOrSP(SizeCode::W, _) = target {
            32
        } else {
            64
        };
        let (a, b, c, flags) = (self.read(first)?, self.read(second)?, self.read(third)?, self.shadow.flags);
        let all_if = |is_secret: bool| Bits { value: 0, secret: if is_secret { u64::MAX } else { 0 } };
        let any = a.secret | b.secret | c.secret != 0;
        let is_marker = first == target && second == Operand::RegShift(ShiftStyle::LSL, 0, SizeCode::X, number(target));

        let result = match opcode {
            // The two marks of `scotopic_secret`.
            ORR if is_marker => Bits::default(),
            AND if is_marker => {
                self.reads_more_than_probes = false;
                a
            }
            ADR | ADRP | MOVZ | MOVN | MRS => Bits::default(),
            MOVK => {
                let Operand::ImmShift(_, shift) = first else { return Err(Leak::Unknown) };
                self.read(target)?.moved(|word| word & !(0xffff << shift))
            }
            AND | ANDS => a.and(b),
            BIC | BICS => a.and(b.not()),
            ORR => a.or(b),
            ORN => a.or(b.not()),
            EOR | EON => a.xor(b),
            ADD | ADDS => a.add(b, Bits::default()),
            SUB | SUBS => a.subtract(b),
            ADC | ADCS | SBC | SBCS if !any && !flags.carry => Bits::default(),
            ADC | ADCS | SBC | SBCS => {
                self.reads_more_than_probes = true;
                a.add(if matches!(opcode, ADC | ADCS) { b } else { b.not() }, UNKNOWN_CARRY)
            }
            CCMP | CCMN => {
                let is_secret = self.read(target)?.secret | a.secret != 0 || flags.decide(c.value as u8);
                self.shadow.flags = Flags::all(is_secret);
                return Ok(());
            }
            CSEL | CSINC | CSINV | CSNEG => {
                let other = match opcode {
                    CSINC => b.add(Bits::public(1), Bits::default()),
                    CSINV => b.not(),
                    CSNEG => Bits::default().subtract(b),
                    _ => b,
                };
                self.reads_more_than_probes |= flags.decide(c.value as u8);
                if flags.decide(c.value as u8) {
                    a.either(other)
                } else {
                    Bits { secret: a.secret | other.secret, ..a }
                }
            }
            UBFM | SBFM | BFM => {
                let (rotation, top) = (b.value as u32, c.value as u32);
                let (from, to, length) =
                    if top >= rotation { (rotation, 0, top - rotation + 1) } else { (0, bits - rotation, top + 1) };
                let field = a.moved(|word| (word >> from & ones(length)) << to);
                match opcode {
                    SBFM => field.moved(|word| sign_extended(word, to + length)),
                    BFM => self.read(target)?.moved(|word| word & !(ones(length) << to)).xor(field),
                    _ => field,
                }
            }
            EXTR => a.moved(|word| ((u128::from(word) << bits) >> c.value) as u64).xor(b.moved(|word| word >> c.value)),
            LSLV | LSRV | ASRV | RORV if b.secret & u64::from(bits - 1) == 0 => {
                let styles = [(LSRV, ShiftStyle::LSR), (ASRV, ShiftStyle::ASR), (RORV, ShiftStyle::ROR)];
                let style = styles.iter().find(|(own, _)| *own == opcode).map_or(ShiftStyle::LSL, |(_, style)| *style);
                a.moved(|word| shifted(word, style, b.value as u32 % bits, bits))
            }
            MADD | UMADDL => c.add(a.multiply(b), Bits::default()),
            MSUB | UMSUBL => c.subtract(a.multiply(b)),
            CLZ if a.least().leading_zeros() == a.most().leading_zeros() => Bits::default(),
            REV => a.moved(|word| word.swap_bytes() >> (64 - bits)),
            UDIV | SDIV if any => return self.write(target, u64::MAX).and(Err(Leak::Division)),
            LSLV | LSRV | ASRV | RORV | SMADDL | SMSUBL | SMULH | UMULH | UDIV | SDIV => all_if(any),
            RBIT | REV16 | REV32 | CLZ | CLS => all_if(any),
            _ if self.name.starts_with("crc32") => all_if(any),
            _ => return Err(Leak::Unknown),
        };

        let [a, b, result] = [a, b, result].map(|word| word.moved(|word| word & ones(bits)));
        match opcode {
            ANDS | BICS => {
                let sign = result.secret >> (bits - 1) != 0;
                self.shadow.flags = Flags { zero: result.may_be_zero_or_not(), carry: false, sign };
            }
            SUBS => {
                let carry = any && a.least() < b.most() && a.most() >= b.least();
                self.shadow.flags = Flags { zero: a.xor(b).may_be_zero_or_not(), carry, sign: any };
            }
            ADDS => self.shadow.flags = Flags::all(any),
            ADCS | SBCS => self.shadow.flags = Flags::all(any | flags.carry),
            _ => {}
        }
        self.write(target, result.secret)
    }
}

fn number(operand: Operand) -> u16 {
    if let Operand::Register(_, number) = operand { number } else { u16::MAX }
}
