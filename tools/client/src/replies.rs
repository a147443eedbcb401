//! Replies, with their results decoded.

use scotopic_protocol::Stats;
use scotopic_protocol::api::Hold;

#[cfg(doc)]
use crate::Client;
use crate::Error;

/// The reply to [`Client::decrypt`], or with results that may be missing, to [`Client::try_decrypt`].
#[derive(Clone, Debug, PartialEq)]
pub struct Decryption<T = i64> {
    /// In the order of the keys.
    pub results: Vec<T>,
    /// The request's own work.
    pub stats: Stats,
    /// Loading the request's key files, and building a table if it needed one.
    pub setup: Stats,
    /// Instructions spent on TCP and TLS, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// Whether the set says that its largest result is not its answer.
    pub unranked: bool,
    /// Present exactly when the request ran in constant time.
    pub hold: Option<Hold>,
    /// See [`Client::with_timeline`].
    pub timeline: Option<Vec<Stats>>,
}

impl Decryption<Option<i64>> {
    /// Fails if any key gave no result.
    pub fn complete(self) -> Result<Decryption, Error> {
        let Decryption { results, stats, setup, network_instructions, unranked, hold, timeline } = self;
        let results = (1..).zip(results).map(|(key, result)| result.ok_or(Error::NoResult { key }));
        Ok(Decryption {
            results: results.collect::<Result<_, _>>()?,
            stats,
            setup,
            network_instructions,
            unranked,
            hold,
            timeline,
        })
    }
}

/// What a set of keys reveals, as its policy decides.
#[derive(Clone, Debug, PartialEq)]
pub enum Revealed {
    /// Each key's result.
    Scores(Box<Decryption<Option<i64>>>),
    /// The first key with the largest result, counting from zero.
    Label(usize),
}

/// The reply to [`Client::decrypt_batch`], with an entry for each ciphertext.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Batch {
    /// Of a set that gives them.
    Scores {
        /// Each key's result, if it has one.
        rows: Vec<Vec<Option<i64>>>,
        /// As in [`Decryption`].
        unranked: bool,
    },
    /// `None` where the set gives no label.
    Labels(Vec<Option<usize>>),
}

/// The reply to [`Client::pairings`].
#[derive(Clone, Debug, PartialEq)]
pub struct Pairings {
    /// For each pair, the bytes of its element of GT.
    pub results: Vec<Vec<u8>>,
    /// The request's own work.
    pub stats: Stats,
    /// Instructions spent on TCP and TLS, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// See [`Client::with_timeline`].
    pub timeline: Option<Vec<Stats>>,
}
