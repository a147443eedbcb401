//! The card's entries, and the form in which requests use them. An entry is named `KIND/NAME`.

pub mod audit;
pub mod catalogue;
pub mod credential;
pub mod keys;
pub mod rounds;

/// The private key that awaits its certificate.
pub const NEXT_KEY: &str = "certificate/next";
