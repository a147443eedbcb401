//! What the host's side of a scheme needs of an appliance. The client provides it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::api::KeyInfo;

/// A key for a request.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The name of a key that the appliance holds.
    Stored(&'a str),
    /// A key's file, which the appliance forgets after the request.
    File(&'a [u8]),
}

/// Why a call gave no result.
pub type Failure = Box<dyn core::error::Error + Send + Sync>;

pub trait Appliance {
    /// Posts files to a route such as `paillier/add`, and gives the file of the reply.
    fn call(
        &self,
        route: &str,
        key: Option<Key>,
        options: &[(&str, &str)],
        files: &[&[u8]],
    ) -> Result<Zeroizing<Vec<u8>>, Failure>;

    fn stored_keys(&self) -> Result<Vec<KeyInfo>, Failure>;
}
