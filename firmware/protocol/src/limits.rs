//! The largest things that a request may hold.

/// Coordinates of a ciphertext or a key.
pub const MAX_DIMENSION: usize = 4096;
/// Weights that a variable-time key stores.
pub const MAX_ENTRIES: usize = 1 << 18;
/// Coordinates of a constant-time key that is not diagonal, since it stores its zeros too.
pub const MAX_DENSE_DIMENSION: usize = 1024;
/// Weights of such a key, or of a projection.
pub const MAX_DENSE_ENTRIES: usize = MAX_DENSE_DIMENSION * MAX_DENSE_DIMENSION;
/// Keys in one request.
pub const MAX_KEYS: usize = 128;
/// Ciphertexts in a batch.
pub const MAX_BATCH: usize = 1024;
/// Bytes in a body of pairs, of a set, or of a quadratic decryption.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// No weight has a greater magnitude, so as a bound it says nothing.
pub const ANY_WEIGHT: u32 = 1 << 31;
/// Pairs in one request.
pub const MAX_PAIRS: usize = 1024;
/// The largest result bound that a key may declare.
pub const MAX_RESULT_BOUND: u64 = 1 << 54;
/// Bytes in the name of a key, a set or a credential.
pub const MAX_NAME_BYTES: usize = 64;
/// Bytes in a field element.
pub const MAX_ELEMENT_BYTES: usize = 48;
/// Bytes in one file: the largest key, rounded up.
pub const MAX_FILE_BYTES: usize = 4 * MAX_DENSE_ENTRIES + 1024;
/// Bytes in one file of another scheme. Each route has its own limit below this.
pub const MAX_NAMED_FILE_BYTES: usize = 1 << 30;
