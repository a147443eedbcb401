use anyhow::Result;
use scotopic_bench::Computation;

/// Does a route's work, from the request's files to the reply's.
pub type Work<'a> = Box<dyn Fn() -> Result<Vec<u8>> + 'a>;

/// A route, a library, and what prepares its work from the key alone. That is not timed, as loading a key is not counted.
pub type Baseline = (&'static str, &'static str, fn(&Computation) -> Result<Work<'_>>);
