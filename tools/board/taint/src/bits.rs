//! A word, with the bits that another secret could change. Each rule may mark too many, and never too few.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub value: u64,
    pub secret: u64,
}

impl Bits {
    pub fn public(value: u64) -> Self {
        Self { value, secret: 0 }
    }

    pub fn least(self) -> u64 {
        self.value & !self.secret
    }

    pub fn most(self) -> u64 {
        self.value | self.secret
    }

    /// For anything that only moves, copies or clears bits.
    pub fn moved(self, by: impl Fn(u64) -> u64) -> Self {
        Self { value: by(self.value), secret: by(self.secret) }
    }

    pub fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }

    pub fn and(self, other: Self) -> Self {
        Self { value: self.value & other.value, secret: (self.secret | other.secret) & self.most() & other.most() }
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub fn xor(self, other: Self) -> Self {
        Self { value: self.value ^ other.value, secret: self.secret | other.secret }
    }

    /// Every carry lies between those of the least and the greatest sum.
    pub fn add(self, other: Self, carry: Self) -> Self {
        let sum = |part: fn(Self) -> u64| part(self).wrapping_add(part(other)).wrapping_add(part(carry));
        let secret = (sum(Self::least) ^ sum(Self::most)) | self.secret | other.secret | carry.secret;
        Self { value: sum(|bits| bits.value), secret }
    }

    pub fn subtract(self, other: Self) -> Self {
        self.add(other.not(), Self::public(1))
    }

    pub fn multiply(self, other: Self) -> Self {
        let any = self.secret | other.secret;
        let reach = self.most().checked_mul(other.most()).map_or(0, u64::leading_zeros);
        let secret = (any | any.wrapping_neg()) & u64::MAX.checked_shr(reach).unwrap_or(0);
        Self { value: self.value.wrapping_mul(other.value), secret }
    }

    /// One of the two, and which is secret.
    pub fn either(self, other: Self) -> Self {
        Self { secret: self.secret | other.secret | (self.value ^ other.value), ..self }
    }

    pub fn may_be_zero_or_not(self) -> bool {
        self.secret != 0 && self.least() == 0
    }
}
