//! From a passphrase to a key.

use serde::{Deserialize, Serialize};

use crate::argon2::Argon2;
use crate::cipher::{Key, Salt};
use crate::{Error, Random};

/// What one guess at a passphrase costs: the parameters of Argon2id, with one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub memory_kib: u32,
    pub passes: u32,
}

impl Cost {
    /// The memory and passes of RFC 9106's second recommendation.
    pub const DEFAULT: Cost = Cost { memory_kib: 64 << 10, passes: 3 };
    /// Enough only for a passphrase that is itself a random key.
    pub const LEAST: Cost = Cost { memory_kib: 8, passes: 1 };
    const MOST: Cost = Cost { memory_kib: 128 << 10, passes: 16 };
}

/// All that a key depends on, beside its passphrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub cost: Cost,
    pub salt: Salt,
}

impl Recipe {
    pub fn new(cost: Cost, random: &Random) -> Recipe {
        Recipe { cost, salt: random.array() }
    }
}

/// A passphrase of an allowed length.
#[derive(Clone, Copy)]
pub struct Passphrase<'a>(&'a str);

/// A passphrase on its way through Argon2id.
pub struct Stretching(Argon2, Recipe);

pub struct Stretched {
    pub(crate) key: Key,
    pub(crate) recipe: Recipe,
}

impl<'a> Passphrase<'a> {
    pub const LEAST_BYTES: usize = 12;
    pub const MOST_BYTES: usize = 1024;

    pub fn new(text: &'a str) -> Result<Self, Error> {
        let (found, least, most) = (text.len(), Self::LEAST_BYTES, Self::MOST_BYTES);
        (least..=most).contains(&found).then_some(Self(text)).ok_or(Error::PassphraseLength { found, least, most })
    }

    pub fn start(self, recipe: Recipe) -> Result<Stretching, Error> {
        let (Cost { memory_kib, passes }, least, most) = (recipe.cost, Cost::LEAST, Cost::MOST);
        if !(least.memory_kib..=most.memory_kib).contains(&memory_kib)
            || !(least.passes..=most.passes).contains(&passes)
        {
            return Err(Error::Cost { memory_kib, passes });
        }
        Ok(Stretching(Argon2::new(self.0.as_bytes(), &recipe.salt, memory_kib, passes)?, recipe))
    }

    /// All at once.
    pub fn stretch(self, recipe: Recipe) -> Result<Stretched, Error> {
        self.start(recipe)?.advance(usize::MAX).ok_or(Error::OutOfMemory)
    }
}

impl Stretching {
    /// Goes on for at most this many KiB of a pass.
    pub fn advance(&mut self, blocks: usize) -> Option<Stretched> {
        self.0.advance(blocks).map(|key| Stretched { key, recipe: self.1 })
    }
}

#[test]
fn it_agrees_with_the_argon2_crate_however_it_is_sliced() -> Result<(), Error> {
    for (memory_kib, passes, slice) in [(8, 1, 1), (11, 3, 2), (32, 2, 7), (1030, 1, 129), (2100, 3, 4096)] {
        let (text, recipe) = ("a passphrase to test", Recipe { cost: Cost { memory_kib, passes }, salt: [3; _] });
        let (mut stretching, mut expected) = (Passphrase::new(text)?.start(recipe)?, [0; 32]);
        let found = core::iter::repeat_with(|| stretching.advance(slice)).flatten().next();
        let theirs = ::argon2::Params::new(memory_kib, passes, 1, None).map(::argon2::Argon2::from);
        assert!(theirs.and_then(|it| it.hash_password_into(text.as_bytes(), &recipe.salt, &mut expected)).is_ok());
        assert_eq!(found.map(|found| *found.key), Some(expected), "{memory_kib} {passes}");
    }
    Ok(())
}
