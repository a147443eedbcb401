use core::fmt;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Ciphertext = 1,
    FunctionKey = 2,
    Pairs = 3,
    /// Read only on the host.
    PublicKey = 4,
    /// Read only on the host.
    MasterKey = 5,
    Projection = 6,
    /// Read only on the host.
    Features = 7,
    /// Any file of another scheme. Its header has the file's [name](crate::named) in the place of a curve's.
    Named = 8,
}

impl Kind {
    pub(crate) fn decode(code: u16) -> Option<Kind> {
        use Kind::*;
        [Ciphertext, FunctionKey, Pairs, PublicKey, MasterKey, Projection, Features, Named]
            .into_iter()
            .find(|&kind| kind as u16 == code)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Ciphertext => "ciphertext",
            Kind::FunctionKey => "function key",
            Kind::Pairs => "pairs",
            Kind::PublicKey => "public key",
            Kind::MasterKey => "master key",
            Kind::Projection => "projection",
            Kind::Features => "features",
            Kind::Named => "different scheme's",
        })
    }
}
