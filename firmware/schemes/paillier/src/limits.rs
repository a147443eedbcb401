//! The largest things that a request may hold.

/// Bits in a modulus for plain products and powers, and in an exponent or a scalar.
pub const MAX_BITS: usize = scotopic_wide::MAX_BITS;
/// Bits in N.
pub const MIN_N_BITS: usize = 1024;
pub const MAX_N_BITS: usize = 4096;
/// Integers, plaintexts or ciphertexts in a file.
pub const MAX_VALUES: usize = 4096;
/// Scalars in a file, and so the terms of one request's dot products.
pub const MAX_SCALARS: usize = 1 << 16;
/// Two full files of the widest values, and a key.
pub const MAX_BODY_BYTES: usize = 2 * MAX_VALUES * MAX_BITS / 8 + (64 << 10);

pub const MAX_ROWS: usize = 16_384;
pub const MAX_COLUMNS: usize = 3072;
/// Values in a database.
pub const MAX_CELLS: usize = 1 << 24;
/// Public keys for which a database may mask its distances.
pub const MAX_RECIPIENTS: usize = 256;

pub const MAX_USERS: usize = 4096;
/// Values of one user.
pub const MAX_LENGTH: usize = 1024;
/// Users times one more than their length: the elements that a decryption reads.
pub const MAX_ELEMENTS: usize = 1 << 15;
/// Bits in the modulus of the users' masks.
pub const MAX_MASK_BITS: usize = 192;
/// Bits in a function key's exponents: those of N^2.5, and room for the weights and the Gaussian's tail.
pub const MAX_KEY_EXPONENT_BITS: usize = 5 * MAX_N_BITS / 2 + 128;
/// Every user's ciphertext at the widest N, and a function key.
pub const MAX_MIFE_BODY_BYTES: usize = 44 << 20;
