//! Argon2id of RFC 9106 with one lane, a few blocks at a time. No library can pause it, and half a second is too long
//! for other clients to wait.

use alloc::vec::Vec;

use crate::cipher::Key;
use crate::{Error, wipe};

const WORDS: usize = 128;
const BLOCK_BYTES: usize = 8 * WORDS;
const SLICES: usize = 4;
const VERSION: u32 = 0x13;
const ARGON2ID: u32 = 2;

type Block = [u64; WORDS];

pub struct Argon2 {
    /// It grows during the first pass.
    memory: Vec<Block>,
    blocks: usize,
    passes: usize,
    /// Blocks that have been computed, in all passes.
    done: usize,
    addresses: Block,
}

fn hash(bytes: usize, parts: &[&[u8]]) -> blake2b_simd::Hash {
    let mut state = blake2b_simd::Params::new().hash_length(bytes).to_state();
    parts.iter().fold(&mut state, |state, part| state.update(part)).finalize()
}

/// H' of section 3.3, for a whole block.
fn first_block(seed: &[u8], index: u32) -> Block {
    let mut bytes = [0; BLOCK_BYTES];
    let mut digest = hash(64, &[&(BLOCK_BYTES as u32).to_le_bytes(), seed, &index.to_le_bytes(), &[0; 4]]);
    // Each digest but the last has its second half overwritten by the next.
    for start in (0..=BLOCK_BYTES - 64).step_by(32) {
        bytes[start..][..64].copy_from_slice(digest.as_bytes());
        digest = hash(64, &[digest.as_bytes()]);
    }
    core::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
}

/// P of section 3.6, on the sixteen words at these places.
#[inline(always)]
fn permute(block: &mut Block, place: impl Fn(usize) -> usize) {
    let add = |a: u64, b: u64| a.wrapping_add(b).wrapping_add((u64::from(a as u32) * u64::from(b as u32)) << 1);
    let mut v: [u64; 16] = core::array::from_fn(|index| block[place(index)]);
    for (turn, column) in [0, 1].into_iter().flat_map(|turn| [0, 1, 2, 3].map(|column| (turn, column))) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (column + turn * row) % 4);
        for (first, second) in [(32, 24), (16, 63)] {
            v[a] = add(v[a], v[b]);
            v[d] = (v[d] ^ v[a]).rotate_right(first);
            v[c] = add(v[c], v[d]);
            v[b] = (v[b] ^ v[c]).rotate_right(second);
        }
    }
    (0..16).for_each(|index| block[place(index)] = v[index]);
}

fn xor(x: &Block, y: &Block) -> Block {
    core::array::from_fn(|word| x[word] ^ y[word])
}

/// G of section 3.5.
fn compress(x: &Block, y: &Block) -> Block {
    let sum = xor(x, y);
    let mut mixed = sum;
    (0..8).for_each(|row| permute(&mut mixed, |index| 16 * row + index));
    (0..8).for_each(|column| permute(&mut mixed, |index| 16 * (index / 2) + 2 * column + index % 2));
    xor(&mixed, &sum)
}

impl Argon2 {
    /// The cost must be within its limits.
    pub fn new(passphrase: &[u8], salt: &[u8], memory_kib: u32, passes: u32) -> Result<Argon2, Error> {
        let (blocks, mut memory) = (memory_kib as usize / SLICES * SLICES, Vec::new());
        memory.try_reserve_exact(blocks).map_err(|_| Error::OutOfMemory)?;
        let numbers = [1, size_of::<Key>() as u32, memory_kib, passes, VERSION, ARGON2ID, passphrase.len() as u32];
        let (numbers, salt_bytes) = (numbers.map(u32::to_le_bytes), (salt.len() as u32).to_le_bytes());
        let seed = hash(64, &[numbers.as_flattened(), passphrase, &salt_bytes, salt, &[0; 8]]);
        memory.extend([0, 1].map(|index| first_block(seed.as_bytes(), index)));
        Ok(Argon2 { memory, blocks, passes: passes as usize, done: 2, addresses: [0; _] })
    }

    /// Computes at most this many blocks, and gives the key once there are no more.
    pub fn advance(&mut self, blocks: usize) -> Option<Key> {
        let all = self.passes * self.blocks;
        (0..blocks.min(all - self.done)).for_each(|_| self.step());
        let last = self.memory.last().filter(|_| self.done == all)?.map(u64::to_le_bytes);
        let digest = hash(size_of::<Key>(), &[&(size_of::<Key>() as u32).to_le_bytes(), last.as_flattened()]);
        digest.as_bytes().try_into().ok().map(Key::new)
    }

    fn step(&mut self) {
        let (blocks, segment) = (self.blocks, self.blocks / SLICES);
        let (pass, place) = (self.done / blocks, self.done % blocks);
        let (slice, index, previous) = (place / segment, place % segment, (place + blocks - 1) % blocks);
        let choice = if pass == 0 && slice < SLICES / 2 {
            if index % WORDS == 0 || place == 2 {
                let numbers = [0, 0, slice, blocks, self.passes, ARGON2ID as usize, index / WORDS + 1];
                let input = core::array::from_fn(|word| numbers.get(word).map_or(0, |&number| number as u64));
                self.addresses = compress(&[0; _], &compress(&[0; _], &input));
            }
            self.addresses[index % WORDS]
        } else {
            self.memory[previous][0]
        };
        let (start, reach) =
            if pass == 0 { (0, place - 1) } else { ((slice + 1) * segment, blocks - segment + index - 1) };
        let back = (reach as u64 * (u64::from(choice as u32).pow(2) >> 32)) >> 32;
        let new = compress(&self.memory[previous], &self.memory[(start + reach - 1 - back as usize) % blocks]);
        match self.memory.get_mut(place) {
            Some(old) => *old = xor(old, &new),
            None => self.memory.push(new),
        }
        self.done += 1;
    }
}

impl Drop for Argon2 {
    fn drop(&mut self) {
        wipe(self.memory.as_flattened_mut());
    }
}
