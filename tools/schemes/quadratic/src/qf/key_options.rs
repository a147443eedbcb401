//! What a new function key declares, and the defaults for what its maker leaves out.

use scotopic_protocol::Policy;
use scotopic_protocol::limits::{ANY_WEIGHT, MAX_RESULT_BOUND};

use super::Function;
use super::matrix::rounded_bound;
use super::setup::Setup;
use crate::Error;

/// The default is constant time, with both bounds derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyOptions {
    /// The appliance refuses a result of larger magnitude. The default is the largest result that the set-up's bounds
    /// allow for any weights within the weight bound, and at most 2^54. A variable-time key that has no weight bound
    /// takes the largest for F's own weights.
    pub result_bound: Option<u64>,
    /// A public bound on the magnitude of the weights. In constant time the default is the largest magnitude, rounded
    /// up to a power of two.
    pub weight_bound: Option<u32>,
    /// Whether a request's time may depend only on sizes and on the two bounds.
    pub constant_time: bool,
}

impl Default for KeyOptions {
    fn default() -> Self {
        KeyOptions { constant_time: true, ..KeyOptions::VARIABLE_TIME }
    }
}

impl KeyOptions {
    pub const VARIABLE_TIME: KeyOptions = KeyOptions { result_bound: None, weight_bound: None, constant_time: false };

    /// A constant-time key's result bound follows from the bounds of `declared`, which are at least those of `setup`.
    pub(super) fn policy(self, function: &Function, setup: &Setup, declared: &Setup) -> Result<Policy, Error> {
        let KeyOptions { result_bound, constant_time, .. } = self;
        let rounded = || rounded_bound(function.stored().map(|(.., weight)| weight));
        let weight_bound = self.weight_bound.or_else(|| constant_time.then(rounded));
        if let Some(result_bound) = result_bound {
            // A key without a weight bound is taken for one whose result bound may come from F.
            return Ok(Policy { result_bound, weight_bound: weight_bound.or(Some(ANY_WEIGHT)), constant_time });
        }
        let needed = setup.result_bound(function.stored().map(|(i, j, weight)| (i, j, weight.unsigned_abs())));
        if needed > MAX_RESULT_BOUND {
            return Err(Error::ResultTooLarge);
        }
        let setup = if constant_time { declared } else { setup };
        let for_any = |most| setup.result_bound(function.places().map(|(i, j)| (i, j, most))).min(MAX_RESULT_BOUND);
        Ok(Policy { result_bound: weight_bound.map_or(needed, for_any), weight_bound, constant_time })
    }
}
