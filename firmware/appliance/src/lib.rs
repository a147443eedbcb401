//! The appliance without its hardware: who may do what, what is kept on the card, and its life cycle.
//!
//! Each layer uses only those below it:
//!
//! | Layer | Holds |
//! |---|---|
//! | `service` | A request from its head to its reply |
//! | `routes` | The table of routes, and the handlers that belong to no scheme |
//! | `session`, `access`, `body` | What one request may do, and does |
//! | `state` | The phase, and what all requests share |
//! | `stored` | The card's entries |
//! | `schemes` | The list of schemes, which are named nowhere else |

#![no_std]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

extern crate alloc;

mod access;
mod body;
mod boot;
pub mod limits;
mod provision;
mod routes;
pub mod schemes;
mod service;
mod session;
mod state;
mod stored;
mod throttle;

pub use boot::{BootError, Booted, boot};
pub use provision::{ProvisionError, provision};
pub use routes::routes;
pub use service::{Exchange, Service};
