//! The limits that belong to no scheme. `docs/api.md` lists them all.

/// The largest key of any scheme is 64 MiB and a header.
pub const MAX_KEY_BODY_BYTES: usize = 65 << 20;
/// Bytes in a body of JSON.
pub const MAX_JSON_BYTES: usize = 64 << 10;
/// Keys that are stored at once, those in other objects included.
pub const MAX_STORED_KEYS: usize = 1024;
pub const MAX_CREDENTIALS: usize = 256;
/// Names in one credential's grants.
pub const MAX_GRANTS: usize = 256;
/// Entries at which the audit log is full.
pub const MAX_AUDIT_ENTRIES: u64 = 4096;
/// As many as NIST's estimator wants.
pub const MAX_NOISE_SAMPLES: usize = 1_000_000;
