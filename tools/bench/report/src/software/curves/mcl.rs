//! mcl, in variable time, through its C interface.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};

use super::library::{Field, Fp, Fp12, Library, Point, ZERO};
use crate::software::loading::{Shared, peer};

/// mcl has one current curve for the whole process.
static IN_USE: Mutex<()> = Mutex::new(());

/// `MCLBN_COMPILED_TIME_VAR`, for scalars of four limbs and primes of six.
const LAYOUT: c_int = 46;

/// By mcl's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MclCurve {
    Bn254 = 0,
    Bls12381 = 5,
}

type Jacobian<const N: usize> = [[Fp; N]; 3];

pub struct Mcl {
    library: Shared,
    fp: Field<1>,
    fp2: Field<2>,
    one: Fp,
    element_bytes: usize,
    line_words: usize,
    deserialise: unsafe extern "C" fn(*mut Fp, *const u8, usize) -> usize,
    serialise: unsafe extern "C" fn(*mut u8, usize, *const Fp) -> usize,
    multiply: unsafe extern "C" fn(*mut Fp12, *const Fp12, *const Fp12),
    miller_loop: unsafe extern "C" fn(*mut Fp12, *const Jacobian<1>, *const Jacobian<2>, usize),
    lines: unsafe extern "C" fn(*mut u64, *const Jacobian<2>),
    miller_loop_on_lines: unsafe extern "C" fn(*mut Fp12, *const Jacobian<1>, *const u64),
    final_exponentiation: unsafe extern "C" fn(*mut Fp12, *const Fp12),
    _in_use: MutexGuard<'static, ()>,
}

fn field<const N: usize>(library: &Shared, name: &str, limbs: usize) -> Result<Field<N>> {
    // SAFETY: mcl/bn.h declares them so, and the library was built for primes of up to six limbs.
    unsafe {
        let address = |operation| library.function::<*const ()>(&format!("mclBn{name}_{operation}"));
        Ok(Field::new(limbs, [address("add")?, address("sub")?, address("mul")?], [address("sqr")?, address("inv")?]))
    }
}

impl Mcl {
    pub fn new(curve: MclCurve) -> Result<Mcl> {
        let _in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        let (library, element_bytes) =
            (Shared::open(peer("libmcl.so"))?, if curve == MclCurve::Bn254 { 32 } else { 48 });
        // SAFETY: the types are those of mcl/bn.h.
        let mcl = unsafe {
            let select: unsafe extern "C" fn(c_int, c_int) -> c_int = library.function("mclBn_init")?;
            ensure!(select(curve as c_int, LAYOUT) == 0, "mcl cannot use {curve:?}");
            let line_words: unsafe extern "C" fn() -> c_int = library.function("mclBn_getUint64NumToPrecompute")?;
            Mcl {
                fp: field(&library, "Fp", element_bytes / 8)?,
                fp2: field(&library, "Fp2", element_bytes / 8)?,
                one: ZERO,
                element_bytes,
                line_words: line_words().try_into()?,
                deserialise: library.function("mclBnFp_deserialize")?,
                serialise: library.function("mclBnFp_serialize")?,
                multiply: library.function("mclBnGT_mul")?,
                miller_loop: library.function("mclBn_millerLoopVec")?,
                lines: library.function("mclBn_precomputeG2")?,
                miller_loop_on_lines: library.function("mclBn_precomputedMillerLoop")?,
                final_exponentiation: library.function("mclBn_finalExp")?,
                library,
                _in_use,
            }
        };
        Ok(Mcl { one: mcl.integer(1), ..mcl })
    }

    /// The bytes of a generator of G1 for 1, and of G2 for 2.
    pub fn generator<const N: usize>(&self) -> Result<Vec<u8>> {
        let [mut hashed, mut affine] = [[[ZERO; N]; 3]; 2];
        // SAFETY: the types are those of mcl/bn.h, and the message comes with its length.
        unsafe {
            let hash: unsafe extern "C" fn(*mut Jacobian<N>, *const u8, usize) -> c_int =
                self.library.function(&format!("mclBnG{N}_hashAndMapTo"))?;
            let normalise: unsafe extern "C" fn(*mut Jacobian<N>, *const Jacobian<N>) =
                self.library.function(&format!("mclBnG{N}_normalize"))?;
            ensure!(hash(&mut hashed, b"g".as_ptr(), 1) == 0, "mcl found no point");
            normalise(&mut affine, &hashed);
        }
        Ok(affine[..2].as_flattened().iter().flat_map(|coefficient| self.encode(coefficient)).collect())
    }

    fn jacobian<const N: usize>(&self, &[x, y]: &Point<N>) -> Jacobian<N> {
        [x, y, std::array::from_fn(|i| if i == 0 { self.one } else { ZERO })]
    }
}

/// The element of Fp12 that a function writes through its first argument.
macro_rules! output {
    ($function:expr, $($argument:expr),*) => {{
        let mut result = [ZERO; 12];
        // SAFETY: each caller checks its lengths.
        unsafe { $function(&mut result, $($argument),*) };
        result
    }};
}

impl Library for Mcl {
    fn fp(&self) -> &Field<1> {
        &self.fp
    }

    fn fp2(&self) -> &Field<2> {
        &self.fp2
    }

    fn decode(&self, bytes: &[u8]) -> Fp {
        let mut element = ZERO;
        // SAFETY: it is given the length.
        let read = unsafe { (self.deserialise)(&mut element, bytes.as_ptr(), bytes.len()) };
        assert_eq!(read, self.element_bytes, "a coordinate is not below p");
        element
    }

    fn encode(&self, element: &Fp) -> Vec<u8> {
        let mut bytes = vec![0; self.element_bytes];
        // SAFETY: it is given the length.
        unsafe { (self.serialise)(bytes.as_mut_ptr(), bytes.len(), element) };
        bytes
    }

    fn multiply(&self, a: &Fp12, b: &Fp12) -> Fp12 {
        output!(self.multiply, a, b)
    }

    fn miller_loop(&self, p: &[Point<1>], q: &[Point<2>]) -> Fp12 {
        let (p, q): (Vec<_>, Vec<_>) = p.iter().zip(q).map(|(p, q)| (self.jacobian(p), self.jacobian(q))).unzip();
        output!(self.miller_loop, p.as_ptr(), q.as_ptr(), p.len())
    }

    fn lines(&self, q: &Point<2>) -> Vec<u64> {
        let mut lines = vec![0; self.line_words];
        // SAFETY: it writes as many words as mcl said.
        unsafe { (self.lines)(lines.as_mut_ptr(), &self.jacobian(q)) };
        lines
    }

    fn miller_loop_on_lines(&self, p: &Point<1>, lines: &[u64]) -> Fp12 {
        assert_eq!(lines.len(), self.line_words);
        output!(self.miller_loop_on_lines, &self.jacobian(p), lines.as_ptr())
    }

    fn final_exponentiation(&self, f: &Fp12) -> Fp12 {
        output!(self.final_exponentiation, f)
    }
}
