//! Between a file's coefficients and the cores' words, which are in tile order.
//!
//! A factor has each coefficient's words together. Every other polynomial is in planes: the low word of each
//! coefficient, then the next.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::{Error, Limbs};
use scotopic_isa::with_limbs;

use crate::contents::Contents;
use crate::files::Label;
use crate::ring::Ring;

type Limb = [u8; 8];

/// Calls a function with the limbs of a word and of a file's coefficient as constants, so that it copies them whole.
macro_rules! with_sizes {
    ($ring:expr, $function:ident($($argument:expr),*)) => {
        with_limbs!($ring.width, WORD => match $ring.bytes / size_of::<Limb>() {
            2 => $function::<WORD, 2>($($argument),*),
            4 => $function::<WORD, 4>($($argument),*),
            6 => $function::<WORD, 6>($($argument),*),
            _ => $function::<WORD, 8>($($argument),*),
        })
    };
}

fn read_limbs(to: &mut [u64], from: &[Limb]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = u64::from_le_bytes(from));
}

impl Ring {
    pub fn factor(&self, polynomial: &[u8]) -> Limbs {
        let (stride, size) = (self.shape.words * self.width.limbs(), self.bytes / size_of::<Limb>());
        if self.shape.words == 1 {
            return self.planes(polynomial);
        }
        let (source, mut words) = (polynomial.as_chunks().0, Limbs::zeroed(stride * self.matrix.padded()));
        self.matrix.runs(|from, to, count| {
            let (from, to) = (&source[from * size..][..count * size], &mut words[to * stride..][..count * stride]);
            if stride == size {
                read_limbs(to, from);
            } else {
                to.chunks_exact_mut(stride).zip(from.chunks_exact(size)).for_each(|(to, from)| read_limbs(to, from));
            }
        });
        words
    }

    pub fn planes(&self, polynomial: &[u8]) -> Limbs {
        let mut planes = Limbs::zeroed(self.size() * self.width.limbs());
        with_sizes!(self, split(self, polynomial.as_chunks().0, &mut planes));
        planes
    }

    /// The file of polynomials in planes.
    pub fn reply(&self, label: Label, contents: Option<Contents>, polynomials: &[Limbs]) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; label.bytes()];
        for (file, planes) in bytes.chunks_mut(self.matrix.degree() * self.bytes).zip(polynomials) {
            with_sizes!(self, join(self, planes, file.as_chunks_mut().0));
        }
        label.write_with(contents, &bytes)
    }
}

fn split<const WORD: usize, const SIZE: usize>(ring: &Ring, file: &[Limb], planes: &mut [u64]) {
    let (file, planes) = (file.as_chunks::<SIZE>().0, planes.as_chunks_mut::<WORD>().0);
    ring.matrix.runs(|natural, tiled, count| {
        let coefficients = &file[natural..][..count];
        planes[tiled..].iter_mut().zip(coefficients).for_each(|(low, from)| read_limbs(low, from));
        if SIZE > WORD {
            let high = planes[ring.matrix.padded() + tiled..].iter_mut();
            high.zip(coefficients).for_each(|(high, from)| read_limbs(high, &from[WORD.min(SIZE)..]));
        }
    });
}

fn join<const WORD: usize, const SIZE: usize>(ring: &Ring, planes: &[u64], file: &mut [Limb]) {
    let (file, planes) = (file.as_chunks_mut::<SIZE>().0, planes.as_chunks::<WORD>().0);
    let second = if SIZE > WORD { ring.matrix.padded() } else { 0 };
    ring.matrix.runs(|natural, tiled, count| {
        let words = planes[tiled..][..count].iter().zip(&planes[second + tiled..][..count]);
        for (to, (low, high)) in file[natural..][..count].iter_mut().zip(words) {
            *to = core::array::from_fn(|i| if i < WORD { low[i] } else { high[i - WORD] }.to_le_bytes());
        }
    });
}
