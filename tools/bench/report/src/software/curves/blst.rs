//! blst, which has only BLS12-381, in constant time.
#![allow(unsafe_code)]

use std::ptr::{from_mut, from_ref, null};

use blst::*;

use super::library::{Field, Fp, Fp12, Library, Point, ZERO};

const FP_BYTES: usize = size_of::<Fp>();
const LINE_WORDS: usize = 68 * size_of::<blst_fp6>() / 8;

pub struct Blst(Field<1>, Field<2>);

impl Blst {
    pub fn new() -> Blst {
        let fp = ([blst_fp_add as _, blst_fp_sub as _, blst_fp_mul as _], [blst_fp_sqr as _, blst_fp_inverse as _]);
        let fp2 =
            ([blst_fp2_add as _, blst_fp2_sub as _, blst_fp2_mul as _], [blst_fp2_sqr as _, blst_fp2_inverse as _]);
        // SAFETY: blst.h declares them so.
        unsafe { Blst(Field::new(ZERO.len(), fp.0, fp.1), Field::new(ZERO.len(), fp2.0, fp2.1)) }
    }
}

/// What a function writes through its first argument, which starts as `$blank`.
macro_rules! output {
    ($blank:expr, $function:ident($($argument:expr),*)) => {{
        let mut result = $blank;
        // SAFETY: our types have the layout of blst's, and each caller checks its lengths.
        unsafe { $function(from_mut(&mut result).cast(), $($argument),*) };
        result
    }};
}

impl Library for Blst {
    fn fp(&self) -> &Field<1> {
        &self.0
    }

    fn fp2(&self) -> &Field<2> {
        &self.1
    }

    fn decode(&self, bytes: &[u8]) -> Fp {
        assert_eq!(bytes.len(), FP_BYTES);
        output!(ZERO, blst_fp_from_lendian(bytes.as_ptr()))
    }

    fn encode(&self, element: &Fp) -> Vec<u8> {
        output!([0u8; FP_BYTES], blst_lendian_from_fp(from_ref(element).cast())).into()
    }

    fn multiply(&self, a: &Fp12, b: &Fp12) -> Fp12 {
        output!([ZERO; 12], blst_fp12_mul(from_ref(a).cast(), from_ref(b).cast()))
    }

    fn miller_loop(&self, p: &[Point<1>], q: &[Point<2>]) -> Fp12 {
        assert!(p.len() == q.len() && !p.is_empty());
        // After a null, the points follow each other.
        let (ps, qs) = ([p.as_ptr().cast(), null()], [q.as_ptr().cast(), null()]);
        output!([ZERO; 12], blst_miller_loop_n(qs.as_ptr(), ps.as_ptr(), p.len()))
    }

    fn lines(&self, q: &Point<2>) -> Vec<u64> {
        output!([0u64; LINE_WORDS], blst_precompute_lines(from_ref(q).cast())).into()
    }

    fn miller_loop_on_lines(&self, p: &Point<1>, lines: &[u64]) -> Fp12 {
        assert_eq!(lines.len(), LINE_WORDS);
        output!([ZERO; 12], blst_miller_loop_lines(lines.as_ptr().cast(), from_ref(p).cast()))
    }

    fn final_exponentiation(&self, f: &Fp12) -> Fp12 {
        output!([ZERO; 12], blst_final_exp(from_ref(f).cast()))
    }
}
