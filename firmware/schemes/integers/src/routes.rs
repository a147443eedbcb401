//! The paths under `/v1`, and the kinds of key.

use scotopic_compute::{KeyKind, Route, Scheme, file_route, key_kind};
use scotopic_protocol::admin::Operation::Integers;

use crate::Variant::{self, Cmnt, Cnt};
use crate::files::{MAX_OPERAND_BITS, PublicKey, file_bytes};
use crate::{arithmetic, encrypt};

pub const MULTIPLY: &str = "integers/multiply";
pub const REDUCE: &str = "integers/reduce";

const OPERANDS_BYTES: usize = 2 * file_bytes(1, MAX_OPERAND_BITS / 8);

pub static SCHEME: Scheme = Scheme {
    keys: &[
        KeyKind { insecure: true, ..key_kind!(PublicKey::name(Cmnt), |cores, file| encrypt::load(cores, Cmnt, file)) },
        KeyKind { insecure: true, ..key_kind!(PublicKey::name(Cnt), |cores, file| encrypt::load(cores, Cnt, file)) },
    ],
    routes: &[
        file_route!(MULTIPLY, Integers, OPERANDS_BYTES, arithmetic::multiply),
        file_route!(REDUCE, Integers, OPERANDS_BYTES, arithmetic::reduce),
        // Each has room for its largest key.
        encryption(Cmnt, 48 << 20),
        encryption(Cnt, 8 << 20),
    ],
    ..Scheme::EMPTY
};

const fn encryption(variant: Variant, body_bytes: usize) -> Route {
    let route = file_route!(variant.route(), Integers, body_bytes, encrypt::run);
    Route { key: Some(PublicKey::name(variant)), insecure: true, ..route }
}
