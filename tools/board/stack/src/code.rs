//! What one function's instructions do to the stack pointer, and where they go.

const SP: usize = 31;
const FRAME_POINTER: usize = 29;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// The sum of every decrease, on whichever path it lies.
    pub frame: u64,
    /// It also sets the stack pointer to a value that its instructions do not bound.
    pub has_variable_frame: bool,
    /// A jump table counts too, since it looks like a tail call.
    pub calls_pointer: bool,
    pub calls: Vec<u64>,
    pub jumps: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    fn is(self, mask: u32, pattern: u32) -> bool {
        self.0 & mask == pattern
    }

    fn field(self, lowest: u32, bits: u32) -> usize {
        (self.0 >> lowest & ((1 << bits) - 1)) as usize
    }

    fn signed(self, lowest: u32, bits: u32) -> i64 {
        ((self.0 << (32 - lowest - bits)) as i32 >> (32 - bits)).into()
    }

    /// How far a load or store that writes back moves its base, if it does so by a constant.
    fn write_back(self) -> Option<i64> {
        if self.is(0x3a80_0000, 0x2880_0000) {
            let scale = if self.field(26, 1) == 1 { self.field(30, 2) } else { self.field(31, 1) };
            Some(self.signed(15, 7) * (4 << scale))
        } else {
            self.is(0x3b20_0400, 0x3800_0400).then(|| self.signed(12, 9))
        }
    }

    /// For an AND that rounds down to a power of two, the most that it takes away.
    fn rounding(self) -> Option<u64> {
        let zeros = 64 - self.field(16, 6);
        (self.is(0xffc0_0000, 0x9240_0000) && zeros <= 12 && self.field(10, 6) == 63 - zeros).then(|| 1 << zeros)
    }

    /// Whether it is of a class in which register 31, as the destination, is the stack pointer.
    fn can_write_sp(self) -> bool {
        let is_add_or_subtract = self.is(0x3f80_0000, 0x1100_0000) || self.is(0x3fe0_0000, 0x0b20_0000);
        is_add_or_subtract || self.is(0x1f80_0000, 0x1200_0000) && self.field(29, 2) != 0b11
    }
}

impl Code {
    pub fn read(address: u64, words: impl IntoIterator<Item = u32>) -> Self {
        let mut code = Self::default();
        // How far each register is known to lie below the stack pointer, at most. A prologue that
        // aligns or probes its frame computes the new stack pointer in one.
        let mut below = [None; 32];
        for (at, word) in (address..).step_by(4).zip(words.into_iter().map(Word)) {
            code.follow(at, word);
            let (destination, source) = (word.field(0, 5), word.field(5, 5));
            below[SP] = Some(0);
            let immediate = (word.field(10, 12) << (12 * word.field(22, 1))) as u64;
            let decrease = match word.0 & 0xff80_0000 {
                0xd100_0000 => Some(immediate),
                0x9100_0000 => Some(0),
                _ => word.rounding(),
            };
            let result = decrease.and_then(|decrease| Some(below[source]? + decrease));
            if destination == SP && word.can_write_sp() {
                let restores = source == FRAME_POINTER && decrease.is_some();
                code.frame += result.filter(|_| !restores).unwrap_or(0);
                code.has_variable_frame |= result.is_none() && !restores;
            } else if word.is(0xffe0_03ff, 0xeb20_03ff) {
                // A loop that probes the frame compares the stack pointer with its goal.
                let goal = below[word.field(16, 5)].replace(0);
                code.frame += goal.unwrap_or(0);
                code.has_variable_frame |= goal.is_none();
            } else if word.is(0xbe80_03e0, 0x0c80_03e0) {
                // A vector access that adds a register to the stack pointer, or else its own size.
                code.has_variable_frame |= word.field(16, 5) != SP;
            } else if !word.is(0x1c00_0000, 0x1400_0000) {
                // Of anything but a branch, forget each register that it might write.
                below[destination] = result;
                if word.is(0x3a40_0000, 0x2840_0000) {
                    below[word.field(10, 5)] = None;
                }
                if let Some(step) = word.write_back() {
                    below[source] = None;
                    code.frame += if source == SP { step.min(0).unsigned_abs() } else { 0 };
                }
            }
        }
        code
    }

    fn follow(&mut self, at: u64, word: Word) {
        let target = |lowest, bits| at.wrapping_add_signed(4 * word.signed(lowest, bits));
        if word.is(0xfc00_0000, 0x9400_0000) {
            self.calls.push(target(0, 26));
        } else if word.is(0xfc00_0000, 0x1400_0000) {
            self.jumps.push(target(0, 26));
        } else if word.is(0xff00_0000, 0x5400_0000) || word.is(0x7e00_0000, 0x3400_0000) {
            self.jumps.push(target(5, 19));
        } else if word.is(0x7e00_0000, 0x3600_0000) {
            self.jumps.push(target(5, 14));
        } else {
            self.calls_pointer |= word.is(0xffdf_fc1f, 0xd61f_0000);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words are LLVM's encodings of the instructions beside them.
    #[test]
    fn every_way_to_grow_a_frame_is_counted_or_reported() {
        let cases: [(&[u32], Option<u64>); _] = [
            // stp x29, x30, [sp, #-48]!; sub sp, sp, #1, lsl #12; add sp, sp, #16
            (&[0xa9bd_7bfd, 0xd140_07ff, 0x9100_43ff], Some(4144)),
            // str d8, [sp, #-32]!; stp q0, q1, [sp, #-64]!; str xzr, [sp], #-112
            (&[0xfc1e_0fe8, 0xadbe_07e0, 0xf819_07ff], Some(208)),
            // ldp x29, x30, [sp], #48; str x0, [x1, #-16]!; mov sp, x29; sub sp, x29, #64
            (&[0xa8c3_7bfd, 0xf81f_0c20, 0x9100_03bf, 0xd101_03bf], Some(0)),
            // sub x9, sp, #144; str x21, [sp, #16]; and sp, x9, #-64
            (&[0xd102_43e9, 0xf900_0bf5, 0x927a_e53f], Some(208)),
            // sub x9, sp, #8, lsl #12; sub sp, sp, #1, lsl #12; cmp sp, x9; b.ne .-8
            (&[0xd140_23e9, 0xd140_07ff, 0xeb29_63ff, 0x54ff_ffc1], Some(36864)),
            // sub x22, sp, x5, lsl #3; mov sp, x22
            (&[0xcb25_6ff6, 0x9100_02df], None),
            // sub x9, sp, #16; ldp x8, x9, [x0]; mov sp, x9
            (&[0xd100_43e9, 0xa940_2408, 0x9100_013f], None),
            // sub sp, sp, x1
            (&[0xcb21_63ff], None),
            // st1 {v0.16b}, [sp], x1
            (&[0x4c81_73e0], None),
        ];
        for (words, frame) in cases {
            let code = Code::read(0, words.iter().copied());
            assert_eq!((!code.has_variable_frame).then_some(code.frame), frame, "{words:08x?}");
        }
    }

    #[test]
    fn every_kind_of_branch_is_followed() {
        // bl .+8; b .-4; b.ne .+8; cbz x0, .+8; tbnz w0, #1, .-16; ret
        let code = Code::read(100, [0x9400_0002, 0x17ff_ffff, 0x5400_0041, 0xb400_0040, 0x370f_ff80, 0xd65f_03c0]);
        assert_eq!((code.calls, code.jumps, code.calls_pointer), (vec![108], vec![100, 116, 120, 100], false));
        // blr x8, and br x2
        assert!([0xd63f_0100, 0xd61f_0040].into_iter().all(|word| Code::read(0, [word]).calls_pointer));
    }
}
