use crate::Leak::{self, *};
use crate::bits::Bits;
use crate::log::Registers;
use crate::program::decode;
use crate::shadow::Shadow;

const SECRET: u64 = 0x1000;

/// The first leak, where x0 points at 64 secret bytes, x1 at public ones, and the other registers hold zero.
fn leak(words: &[u32]) -> Option<Leak> {
    let (mut shadow, registers) = (Shadow::default(), Registers::of(&[SECRET, 2 * SECRET]));
    shadow.conceal(SECRET..SECRET + 64);
    words.iter().find_map(|word| shadow.step(&registers, &decode(&word.to_le_bytes()).unwrap()))
}

/// The words are LLVM's encodings of the instructions beside them.
#[test]
fn secrets_show_through_registers_flags_vectors_and_memory() {
    let cases: [(&[u32], Option<Leak>); _] = [
        // ldr x2, [x0]; cbz x2, #8
        (&[0xf940_0002, 0xb400_0042], Some(Branch)),
        // ldr x2, [x1]; cbz x2, #8
        (&[0xf940_0022, 0xb400_0042], None),
        // ldr x2, [x0]; cmp x2, #1; b.lo #8
        (&[0xf940_0002, 0xf100_045f, 0x5400_0043], Some(Branch)),
        // ldr x2, [x0]; cmp x2, #1; cset x3, eq; ldrb w4, [x1, x3]
        (&[0xf940_0002, 0xf100_045f, 0x9a9f_17e3, 0x3863_6824], Some(Address)),
        // ldrb w2, [x0]; tbz w2, #8, #8
        (&[0x3940_0002, 0x3640_0042], None),
        // ldrsb w2, [x0]; tbz w2, #8, #8
        (&[0x39c0_0002, 0x3640_0042], Some(Branch)),
        // ldrb w2, [x0]; lsl x2, x2, #40; tbz x2, #41, #8
        (&[0x3940_0002, 0xd358_5c42, 0xb648_0042], Some(Branch)),
        // ldr x2, [x0]; udiv x3, x1, x2
        (&[0xf940_0002, 0x9ac2_0823], Some(Division)),
        // ldr x2, [x0]; br x2
        (&[0xf940_0002, 0xd61f_0040], Some(Branch)),
        // ldr x2, [x0]; orr x2, x2, x2; cbz x2, #8
        (&[0xf940_0002, 0xaa02_0042, 0xb400_0042], None),
        // ldr x2, [x0]; and x2, x2, x2; ldr x3, [x1, x2, lsl #3]
        (&[0xf940_0002, 0x8a02_0042, 0xf862_7823], None),
        // ldr x2, [x0]; and x2, x2, x2; cbz x2, #8
        (&[0xf940_0002, 0x8a02_0042, 0xb400_0042], Some(Branch)),
        // ldr x2, [x0]; and x2, x2, x2; ldr x3, [x1, x2]; ldr x4, [x1, x3]
        (&[0xf940_0002, 0x8a02_0042, 0xf862_6823, 0xf863_6824], Some(Address)),
        // ldp x2, x4, [x0]; and x2, x2, x2; add x2, x2, x4; ldr x3, [x1, x2]
        (&[0xa940_1002, 0x8a02_0042, 0x8b04_0042, 0xf862_6823], Some(Address)),
        // ld1 {v0.16b, v1.16b}, [x0]; stp q0, q1, [x1]; ldrb w2, [x1, #31]; cbz w2, #8
        (&[0x4c40_a000, 0xad00_0420, 0x3940_7c22, 0x3400_0042], Some(Branch)),
        // ldr d0, [x0]; str q0, [x1]; ldr x2, [x1, #8]; cbz x2, #8
        (&[0xfd40_0000, 0x3d80_0020, 0xf940_0422, 0xb400_0042], None),
        // ldr q0, [x0]; aese v1.16b, v0.16b; aese v1.16b, v2.16b; mov x2, v1.d[1]; cbz x2, #8
        (&[0x3dc0_0000, 0x4e28_4801, 0x4e28_4841, 0x4e18_3c22, 0xb400_0042], Some(Branch)),
        // ldr x2, [x0]; mov v0.d[1], x2; fmov x3, d0; cbz x3, #8
        (&[0xf940_0002, 0x4e18_1c40, 0x9e66_0003, 0xb400_0043], None),
        // ldr x2, [x0]; dup v0.2d, x2; mov x3, v0.d[1]; cbz x3, #8
        (&[0xf940_0002, 0x4e08_0c40, 0x4e18_3c03, 0xb400_0043], Some(Branch)),
        // str xzr, [x0]; ldr x2, [x0]; cbz x2, #8
        (&[0xf900_001f, 0xf940_0002, 0xb400_0042], None),
        // ldr x2, [x0]; dc civac, x2
        (&[0xf940_0002, 0xd50b_7e22], Some(Address)),
        // svc #0
        (&[0xd400_0001], Some(Unknown)),
    ];
    for (words, expected) in cases {
        assert_eq!(leak(words), expected, "{words:08x?}");
    }
}

#[test]
fn no_rule_calls_a_bit_public_that_a_secret_changes() {
    let rules: [fn(Bits, Bits) -> Bits; _] =
        [Bits::and, Bits::or, Bits::xor, Bits::subtract, Bits::multiply, |a, b| a.add(b, Bits::public(1))];
    let words = || (0..1 << 8).map(|both| Bits { value: both % 16, secret: both / 16 });
    let others = |word: Bits| (0..16).map(move |flips| Bits::public(word.value ^ flips & word.secret));
    for (rule, a, b) in rules.into_iter().flat_map(|rule| words().flat_map(move |a| words().map(move |b| (rule, a, b))))
    {
        let result = rule(a, b);
        let changed = others(a).flat_map(|a| others(b).map(move |b| rule(a, b).value ^ result.value));
        assert_eq!(changed.fold(0, |any, bits| any | bits) & !result.secret, 0, "{a:?} {b:?}");
    }
}
