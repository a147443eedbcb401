//! The limits that belong to no scheme. `docs/api.md` lists them all.

/// The largest key of any scheme is 8 MiB and a header.
pub const MAX_KEY_BODY_BYTES: usize = 9 << 20;
/// Bytes in a body of JSON.
pub const MAX_JSON_BYTES: usize = 64 << 10;
/// Keys that are stored at once, those in other objects included.
pub const MAX_STORED_KEYS: usize = 1024;
/// Memory for the large bodies and replies of all requests together, and for their work.
pub const MAX_REQUEST_BYTES: usize = 256 << 20;
pub const MAX_CREDENTIALS: usize = 256;
/// Names in one credential's grants.
pub const MAX_GRANTS: usize = 256;
/// Entries at which the audit log is full.
pub const MAX_AUDIT_ENTRIES: u64 = 4096;
/// Requests that are past their first slice. The other connections stay free for short ones.
pub const MAX_LONG_REQUESTS: usize = 32;
/// A request that spends quota must be sure of its place first, so it has a few more to choose from.
pub const MAX_RUNNING_REQUESTS: usize = 48;
