//! The parameters of the two schemes.

use scotopic_integer_kernels::rows::STRIP_BITS;

/// The schemes, by their authors' initials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// Coron, Mandal, Naccache and Tibouchi's, whose ciphertext is a quadratic form in the key's elements.
    Cmnt,
    /// Coron, Naccache and Tibouchi's, whose key is a seed and a short correction for each element.
    Cnt,
}

impl Variant {
    pub const ALL: [Variant; 2] = [Variant::Cmnt, Variant::Cnt];

    pub const fn name(self) -> &'static str {
        ["cmnt", "cnt"][self as usize]
    }

    /// Where the appliance encrypts.
    pub const fn route(self) -> &'static str {
        ["cmnt/encrypt", "cnt/encrypt"][self as usize]
    }

    pub fn groups(self) -> impl Iterator<Item = &'static Group> {
        GROUPS.iter().filter(move |group| group.variant == self)
    }

    pub fn group(self, name: &str) -> Option<&'static Group> {
        self.groups().find(|group| group.name == name)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Group {
    pub variant: Variant,
    pub name: &'static str,
    /// The bits of security that were claimed for it. Files name a group by this.
    pub level: usize,
    /// The length of the modulus, and of a ciphertext.
    pub modulus_bits: usize,
    /// Elements in each of CMNT's two lists, or in CNT's one.
    pub elements: usize,
    /// The length of the random numbers by which encryption multiplies the elements.
    pub multiplier_bits: usize,
    /// Encryption adds twice a number of at most this many bits, and a sign.
    pub noise_bits: usize,
    /// Each element is that far from a multiple of the secret.
    pub element_noise_bits: usize,
    pub secret_bits: usize,
}

const fn group(variant: Variant, name: &'static str, sizes: [usize; 7]) -> Group {
    let [level, modulus_bits, elements, multiplier_bits, noise_bits, element_noise_bits, secret_bits] = sizes;
    Group { variant, name, level, modulus_bits, elements, multiplier_bits, noise_bits, element_noise_bits, secret_bits }
}

static GROUPS: [Group; 7] = [
    group(Variant::Cmnt, "toy", [42, 160_000, 12, 42, 168, 16, 1088]),
    group(Variant::Cmnt, "small", [52, 860_000, 23, 52, 208, 24, 1632]),
    group(Variant::Cmnt, "medium", [62, 4_200_000, 44, 62, 248, 32, 2176]),
    group(Variant::Cnt, "toy", [42, 150_000, 158, 936, 936, 27, 1026]),
    group(Variant::Cnt, "small", [52, 830_000, 572, 1476, 1476, 41, 1558]),
    group(Variant::Cnt, "medium", [62, 4_200_000, 2110, 2016, 2016, 56, 2128]),
    group(Variant::Cnt, "large", [72, 19_350_000, 7695, 2556, 2556, 71, 2698]),
];

impl Group {
    /// The random numbers that one encryption multiplies by.
    pub const fn multipliers(&self) -> usize {
        match self.variant {
            Variant::Cmnt => self.elements * self.elements,
            Variant::Cnt => self.elements,
        }
    }

    /// How many integers a public key lists after its modulus, and their length.
    pub const fn listed(&self) -> (usize, usize) {
        match self.variant {
            Variant::Cmnt => (2 * self.elements, self.modulus_bits),
            Variant::Cnt => (self.elements, self.secret_bits + self.level),
        }
    }

    /// The length of the part of a CNT element that comes from the seed.
    pub const fn row_bits(&self) -> usize {
        self.modulus_bits.next_multiple_of(STRIP_BITS)
    }

    /// How much longer than its longest term the sum of doubled multipliers times terms can be.
    pub const fn growth_bits(&self) -> usize {
        self.multiplier_bits + 1 + self.multipliers().next_power_of_two().ilog2() as usize
    }
}
