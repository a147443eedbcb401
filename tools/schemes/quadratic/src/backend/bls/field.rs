//! blst's fields, behind safe operators.
#![allow(unsafe_code)]

use std::ops::{Add, Mul, Sub};

use blst::*;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::DefaultIsZeroes;

/// The result of a function of blst's whose first argument is its output.
macro_rules! output {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = std::mem::MaybeUninit::uninit();
        // SAFETY: such a function writes the whole of its output and keeps no pointer. Each use passes references
        // to values of the types and lengths that blst.h names.
        unsafe {
            $function(result.as_mut_ptr(), $($argument),*);
            result.assume_init()
        }
    }};
}
pub(super) use output;

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident $function:ident),*) => {$(
        impl $trait for $type {
            type Output = $type;

            #[inline]
            fn $method(self, other: $type) -> $type {
                $type(output!($function(&self.0, &other.0)))
            }
        }
    )*};
}
pub(super) use operators;

const FP_BYTES: usize = 48;

/// The default is zero. Only `==` and `decode` take a variable time.
pub trait Field:
    DefaultIsZeroes + Send + Sync + PartialEq + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + 'static
{
    fn is_zero(&self) -> Choice;

    fn square(&self) -> Self;

    fn triple(&self) -> Self;

    /// Zero for zero.
    fn inverse(&self) -> Self;

    /// The p-th power.
    fn frobenius(&self) -> Self;

    fn negate_if(&self, choice: Choice) -> Self;

    fn assign_if(&mut self, other: &Self, choice: Choice);

    /// `None` unless `bytes` is canonical.
    fn decode(bytes: &[u8]) -> Option<Self>;

    fn encode(&self, out: &mut Vec<u8>);
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fp(pub blst_fp);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fp2(pub blst_fp2);

impl DefaultIsZeroes for Fp {}
impl DefaultIsZeroes for Fp2 {}

operators!(Fp: Add add blst_fp_add, Sub sub blst_fp_sub, Mul mul blst_fp_mul);
operators!(Fp2: Add add blst_fp2_add, Sub sub blst_fp2_sub, Mul mul blst_fp2_mul);

#[inline]
fn assign_if(element: &mut blst_fp, other: &blst_fp, choice: Choice) {
    for i in 0..element.l.len() {
        element.l[i].conditional_assign(&other.l[i], choice);
    }
}

impl Field for Fp {
    fn is_zero(&self) -> Choice {
        self.0.l.ct_eq(&[0; 6])
    }

    fn square(&self) -> Fp {
        Fp(output!(blst_fp_sqr(&self.0)))
    }

    fn triple(&self) -> Fp {
        Fp(output!(blst_fp_mul_by_3(&self.0)))
    }

    fn inverse(&self) -> Fp {
        Fp(output!(blst_fp_inverse(&self.0)))
    }

    fn frobenius(&self) -> Fp {
        *self
    }

    fn negate_if(&self, choice: Choice) -> Fp {
        Fp(output!(blst_fp_cneg(&self.0, choice.unwrap_u8() != 0)))
    }

    #[inline]
    fn assign_if(&mut self, other: &Fp, choice: Choice) {
        assign_if(&mut self.0, &other.0, choice);
    }

    fn decode(bytes: &[u8]) -> Option<Fp> {
        let bytes: &[u8; FP_BYTES] = bytes.try_into().ok()?;
        let element = Fp(output!(blst_fp_from_lendian(bytes.as_ptr())));
        (element.to_bytes() == *bytes).then_some(element)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.to_bytes());
    }
}

impl Fp {
    fn to_bytes(self) -> [u8; FP_BYTES] {
        let mut bytes = [0; FP_BYTES];
        // SAFETY: it writes 48 bytes.
        unsafe { blst_lendian_from_fp(bytes.as_mut_ptr(), &self.0) };
        bytes
    }
}

impl Field for Fp2 {
    fn is_zero(&self) -> Choice {
        Fp(self.0.fp[0]).is_zero() & Fp(self.0.fp[1]).is_zero()
    }

    fn square(&self) -> Fp2 {
        Fp2(output!(blst_fp2_sqr(&self.0)))
    }

    fn triple(&self) -> Fp2 {
        Fp2(output!(blst_fp2_mul_by_3(&self.0)))
    }

    fn inverse(&self) -> Fp2 {
        Fp2(output!(blst_fp2_inverse(&self.0)))
    }

    fn frobenius(&self) -> Fp2 {
        let [real, imaginary] = self.0.fp;
        Fp2(blst_fp2 { fp: [real, (Fp::default() - Fp(imaginary)).0] })
    }

    fn negate_if(&self, choice: Choice) -> Fp2 {
        Fp2(output!(blst_fp2_cneg(&self.0, choice.unwrap_u8() != 0)))
    }

    #[inline]
    fn assign_if(&mut self, other: &Fp2, choice: Choice) {
        assign_if(&mut self.0.fp[0], &other.0.fp[0], choice);
        assign_if(&mut self.0.fp[1], &other.0.fp[1], choice);
    }

    fn decode(bytes: &[u8]) -> Option<Fp2> {
        let (real, imaginary) = bytes.split_at_checked(FP_BYTES)?;
        Some(Fp2(blst_fp2 { fp: [Fp::decode(real)?.0, Fp::decode(imaginary)?.0] }))
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.0.fp.iter().for_each(|&part| Fp(part).encode(out));
    }
}
