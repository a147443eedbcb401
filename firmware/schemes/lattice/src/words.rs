//! Between a file's coefficients and the cores' words, which are in tile order.
//!
//! A factor has each coefficient's words together. Every other polynomial is in planes: the low word of each
//! coefficient, then the next.

use alloc::vec::Vec;

use scotopic_compute::Error;
use scotopic_isa::with_limbs;

use crate::contents::Contents;
use crate::files::Label;
use crate::limbs::{Limb, with_size};
use crate::ring::Ring;

impl Ring {
    /// A file's coefficients in their order, each with its words together. Zeros fill the rest.
    pub fn widen(&self, file: &[u8], words: &mut [u64]) {
        let (file, stride) = (file.as_chunks().0, self.shape.words * self.width.limbs());
        self.clear(words, size_of_val(file) / self.bytes * stride);
        with_size!(self.bytes, SIZE => read::<SIZE>(file, words, stride));
    }

    /// Undoes that.
    pub fn narrow(&self, words: &[u64], file: &mut [u8]) {
        with_size!(self.bytes, SIZE => write::<SIZE>(words, file.as_chunks_mut().0, self.shape.words * self.width.limbs()));
    }

    /// Zeroes what coefficients will not fill. None is missing before the limb `padding`.
    fn clear(&self, words: &mut [u64], padding: usize) {
        words[if self.bytes == self.shape.words * self.width.bytes() { padding } else { 0 }..].fill(0);
    }

    pub fn write_factor(&self, polynomial: &[u8], words: &mut [u64]) {
        let (file, stride) = (polynomial.as_chunks().0, self.shape.words * self.width.limbs());
        self.clear(words, self.matrix.unpadded() * stride);
        with_size!(self.bytes, SIZE => self.matrix.runs(|natural, tiled, count| {
            read::<SIZE>(&file[natural * SIZE..][..count * SIZE], &mut words[tiled * stride..], stride)
        }));
    }

    pub fn write_planes(&self, polynomial: &[u8], planes: &mut [u64]) {
        if self.shape.words == 1 {
            return self.write_factor(polynomial, planes);
        }
        planes.fill(0);
        let file = polynomial.as_chunks().0;
        with_limbs!(self.width, WORD => with_size!(self.bytes, SIZE => split::<WORD, SIZE>(self, file, planes)));
    }

    /// Undoes that.
    pub fn read_planes(&self, planes: &[u64], polynomial: &mut [u8]) {
        let file = polynomial.as_chunks_mut().0;
        with_limbs!(self.width, WORD => with_size!(self.bytes, SIZE => join::<WORD, SIZE>(self, planes, file)));
    }

    /// The file of polynomials that stand back to back, each in planes.
    pub fn reply(&self, label: Label, contents: Option<Contents>, polynomials: &[u64]) -> Result<Vec<u8>, Error> {
        let mut file = label.write_with_room(contents, &[], label.bytes())?;
        let start = file.len() - label.bytes();
        let parts = file[start..].chunks_mut(self.matrix.degree() * self.bytes);
        parts
            .zip(polynomials.chunks(self.size() * self.width.limbs()))
            .for_each(|(to, from)| self.read_planes(from, to));
        Ok(file)
    }
}

/// Coefficients go to every `stride` limbs, two at a time: every run has an even number.
#[inline(always)]
fn read<const SIZE: usize>(file: &[Limb], words: &mut [u64], stride: usize) {
    if stride == SIZE {
        return words.iter_mut().zip(file).for_each(|(to, &from)| *to = u64::from_le_bytes(from));
    }
    for (to, [first, second]) in words.chunks_exact_mut(2 * stride).zip(file.as_chunks::<SIZE>().0.as_chunks().0) {
        to[..SIZE].copy_from_slice(&first.map(u64::from_le_bytes));
        to[stride..][..SIZE].copy_from_slice(&second.map(u64::from_le_bytes));
    }
}

#[inline(always)]
fn write<const SIZE: usize>(words: &[u64], file: &mut [Limb], stride: usize) {
    if stride == SIZE {
        return file.iter_mut().zip(words).for_each(|(to, from)| *to = from.to_le_bytes());
    }
    for (to, from) in file.as_chunks_mut::<SIZE>().0.as_chunks_mut().0.iter_mut().zip(words.chunks_exact(2 * stride)) {
        *to = [0, stride].map(|first| core::array::from_fn(|i| from[first + i].to_le_bytes()));
    }
}

fn split<const WORD: usize, const SIZE: usize>(ring: &Ring, file: &[Limb], planes: &mut [u64]) {
    let (file, planes) = (file.as_chunks::<SIZE>().0, planes.as_chunks_mut::<WORD>().0);
    let (low, high) = planes.split_at_mut(ring.matrix.padded());
    let word = |from: &[Limb; SIZE], first| {
        core::array::from_fn(|i| from.get(first + i).map_or(0, |&limb| u64::from_le_bytes(limb)))
    };
    ring.matrix.runs(|natural, tiled, count| {
        let words = low[tiled..][..count].iter_mut().zip(&mut high[tiled..][..count]);
        words
            .zip(&file[natural..][..count])
            .for_each(|((low, high), from)| (*low, *high) = (word(from, 0), word(from, WORD)));
    });
}

fn join<const WORD: usize, const SIZE: usize>(ring: &Ring, planes: &[u64], file: &mut [Limb]) {
    if SIZE <= WORD {
        return ring.matrix.runs(|natural, tiled, count| {
            write::<SIZE>(&planes[tiled * WORD..], &mut file[natural * SIZE..][..count * SIZE], WORD)
        });
    }
    let (file, planes) = (file.as_chunks_mut::<SIZE>().0, planes.as_chunks::<WORD>().0);
    ring.matrix.runs(|natural, tiled, count| {
        let words = planes[tiled..][..count].iter().zip(&planes[ring.matrix.padded() + tiled..][..count]);
        for (to, (low, high)) in file[natural..][..count].iter_mut().zip(words) {
            *to = core::array::from_fn(|i| if i < WORD { low[i] } else { high[i - WORD] }.to_le_bytes());
        }
    });
}
