//! What all connections use.

use alloc::rc::Rc;
use core::time::Duration;

use scotopic_protocol::Counts;

use crate::turns::Turns;
use crate::{Budget, Clock, Hooks, MAX_CONNECTIONS, MAX_STRANGERS};

pub struct Shared<H> {
    pub handler: H,
    pub clock: Rc<dyn Clock>,
    pub hooks: Hooks,
    /// Time that leaves out any long piece of work, so that no client pays for another's.
    pub now: Duration,
    /// The time between polls. Within one, no client can be answered, so its silence means nothing.
    pub listened: Duration,
    /// The part of the handler's counts that went into requests.
    pub served: Counts,
    pub turns: Turns,
    pub requests: Budget,
    /// Connections that may stay open after their reply.
    pub seats: Budget,
    pub strangers_seats: Budget,
}

impl<H> Shared<H> {
    pub fn new(handler: H, clock: Rc<dyn Clock>, hooks: Hooks) -> Self {
        let [requests, seats, strangers_seats] = [MAX_CONNECTIONS, MAX_CONNECTIONS, MAX_STRANGERS].map(Budget::new);
        let (now, served, turns) = (Duration::ZERO, Counts::ZERO, Turns::default());
        Shared { handler, clock, hooks, now, listened: now, served, turns, requests, seats, strangers_seats }
    }

    pub fn outside_requests(&self, total: Counts) -> Counts {
        total - self.served
    }
}
