//! What the baselines take from a pairing library. mcl and blst lay their elements out alike.
#![allow(unsafe_code)]

use std::mem::transmute;
use std::ptr::from_mut;

/// In Montgomery's form. A shorter prime leaves the last limbs unused.
pub type Fp = [u64; 6];
/// In the tower's order: the even powers of w, and then the odd ones.
pub type Fp12 = [Fp; 12];
/// x and y, each of `N` coefficients. Zeros are infinity.
pub type Point<const N: usize> = [[Fp; N]; 2];

pub const ZERO: Fp = [0; 6];

pub trait Library {
    fn fp(&self) -> &Field<1>;

    fn fp2(&self) -> &Field<2>;

    /// From little-endian bytes, of the size that files have.
    fn decode(&self, bytes: &[u8]) -> Fp;

    fn encode(&self, element: &Fp) -> Vec<u8>;

    fn multiply(&self, a: &Fp12, b: &Fp12) -> Fp12;

    /// The product of the Miller loops of at least one pair. No point is infinity, here or below.
    fn miller_loop(&self, p: &[Point<1>], q: &[Point<2>]) -> Fp12;

    /// The part of a Miller loop that needs only the point of G2.
    fn lines(&self, q: &Point<2>) -> Vec<u64>;

    /// For lines that this library made.
    fn miller_loop_on_lines(&self, p: &Point<1>, lines: &[u64]) -> Fp12;

    /// The result is a fixed power of the exact pairing.
    fn final_exponentiation(&self, f: &Fp12) -> Fp12;

    fn integer(&self, value: u8) -> Fp {
        let mut bytes = vec![0; 8 * self.fp().limbs];
        bytes[0] = value;
        self.decode(&bytes)
    }
}

type Unary<T> = unsafe extern "C" fn(*mut T, *const T);
type Binary<T> = unsafe extern "C" fn(*mut T, *const T, *const T);

fn output<const N: usize>(write: impl FnOnce(&mut [Fp; N])) -> [Fp; N] {
    let mut result = [ZERO; N];
    write(&mut result);
    result
}

/// A library's Fp or Fp2.
pub struct Field<const N: usize> {
    limbs: usize,
    binary: [Binary<[Fp; N]>; 3],
    unary: [Unary<[Fp; N]>; 2],
}

impl<const N: usize> Field<N> {
    /// # Safety
    ///
    /// The addresses are those of C functions that add, subtract and multiply, and that square and invert. Each takes
    /// pointers to its result and its operands, of `N` coefficients, and lets the result be an operand.
    pub unsafe fn new(limbs: usize, binary: [*const (); 3], unary: [*const (); 2]) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            Field {
                limbs,
                binary: binary.map(|address| transmute::<*const (), Binary<[Fp; N]>>(address)),
                unary: unary.map(|address| transmute::<*const (), Unary<[Fp; N]>>(address)),
            }
        }
    }

    /// These four write in place, since copying a result costs about as much as a subtraction.
    pub fn subtract_into(&self, result: &mut [Fp; N], a: &[Fp; N], b: &[Fp; N]) {
        // SAFETY: see `new`.
        unsafe { self.binary[1](result, a, b) }
    }

    pub fn multiply_into(&self, result: &mut [Fp; N], a: &[Fp; N], b: &[Fp; N]) {
        // SAFETY: see `new`.
        unsafe { self.binary[2](result, a, b) }
    }

    pub fn square_into(&self, result: &mut [Fp; N], a: &[Fp; N]) {
        // SAFETY: see `new`.
        unsafe { self.unary[0](result, a) }
    }

    pub fn multiply_by(&self, a: &mut [Fp; N], b: &[Fp; N]) {
        let a = from_mut(a);
        // SAFETY: see `new`.
        unsafe { self.binary[2](a, a, b) }
    }

    pub fn add(&self, a: &[Fp; N], b: &[Fp; N]) -> [Fp; N] {
        // SAFETY: see `new`.
        output(|result| unsafe { self.binary[0](result, a, b) })
    }

    pub fn subtract(&self, a: &[Fp; N], b: &[Fp; N]) -> [Fp; N] {
        output(|result| self.subtract_into(result, a, b))
    }

    pub fn multiply(&self, a: &[Fp; N], b: &[Fp; N]) -> [Fp; N] {
        output(|result| self.multiply_into(result, a, b))
    }

    pub fn square(&self, a: &[Fp; N]) -> [Fp; N] {
        output(|result| self.square_into(result, a))
    }

    pub fn invert(&self, a: &[Fp; N]) -> [Fp; N] {
        // SAFETY: see `new`.
        output(|result| unsafe { self.unary[1](result, a) })
    }

    pub fn negate(&self, a: &[Fp; N]) -> [Fp; N] {
        self.subtract(&[ZERO; N], a)
    }

    pub fn is_zero(&self, a: &[Fp; N]) -> bool {
        a.iter().flat_map(|coefficient| &coefficient[..self.limbs]).fold(0, |any, limb| any | limb) == 0
    }

    pub fn are_equal(&self, a: &[Fp; N], b: &[Fp; N]) -> bool {
        self.is_zero(&self.subtract(a, b))
    }
}
