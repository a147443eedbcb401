//! The paths under `/v1`.

pub const MULTIPLY_POLYNOMIALS: &str = "polynomials/multiply";
pub const YASHE_ADD: &str = "yashe/add";
pub const YASHE_ROUNDED_MULTIPLY: &str = "yashe/rounded-multiply";
pub const YASHE_SWITCH_KEY: &str = "yashe/switch-key";
pub const YASHE_MULTIPLY: &str = "yashe/multiply";
pub const BFV_ADD: &str = "bfv/add";
pub const BFV_MULTIPLY: &str = "bfv/multiply";
