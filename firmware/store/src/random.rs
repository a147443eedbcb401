//! HMAC_DRBG with SHA-256, as in NIST SP 800-90A.

use alloc::rc::Rc;
use core::cell::RefCell;

use zeroize::Zeroizing;

use crate::cipher::hmac;

/// Clones draw from one generator. Its state reveals nothing that it gave earlier.
#[derive(Clone)]
pub struct Random(Rc<RefCell<State>>);

struct State {
    key: Zeroizing<[u8; 32]>,
    value: Zeroizing<[u8; 32]>,
}

impl State {
    fn update(&mut self, input: &[u8]) {
        for round in 0..=u8::from(!input.is_empty()) {
            *self.key = hmac(&self.key, &[&*self.value, &[round], input]);
            self.advance();
        }
    }

    fn advance(&mut self) {
        *self.value = hmac(&self.key, &[&*self.value]);
    }
}

impl Random {
    pub fn new(seed: &[u8]) -> Random {
        let random = Random(Rc::new(RefCell::new(State { key: [0; 32].into(), value: [1; 32].into() })));
        random.mix(seed);
        random
    }

    /// Input that an attacker knows or chose does no harm.
    pub fn mix(&self, input: &[u8]) {
        self.0.borrow_mut().update(input);
    }

    pub fn fill(&self, bytes: &mut [u8]) {
        let mut state = self.0.borrow_mut();
        for block in bytes.chunks_mut(32) {
            state.advance();
            block.copy_from_slice(&state.value[..block.len()]);
        }
        state.update(&[]);
    }

    pub fn array<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }
}
