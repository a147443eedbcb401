//! The routes that take files and answer with one.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_compute::{Appliance, Call, Cores, Pending, Request};
use scotopic_http::{Refusal, Reply, Status};
use scotopic_protocol::api::{COSTS_HEADER, Costs, INLINE_KEY};
use scotopic_protocol::{Stats, named};

use crate::session::Session;
use crate::stored::keys;

/// Finds or loads the request's key, which must be of this `kind`, and has the scheme compute.
pub async fn answer(
    session: &Session,
    Call { cores, parameters, mut body, .. }: Call,
    kind: Option<&'static str>,
    compute: fn(Cores, Request) -> Pending<Vec<u8>>,
) -> Result<Reply, Refusal> {
    let (key, is_stored) = match parameters.get("key").zip(kind) {
        None => (None, false),
        Some((INLINE_KEY, kind)) => {
            let file = body.take_file()?;
            named::open_up_to(&file, kind, u16::MAX)?;
            (Some(Rc::new(cores.set_up(keys::load(cores.clone(), file, session.allows_insecure())).await?)), false)
        }
        Some((name, kind)) => (Some(session.key(name, kind)?), true),
    };
    let file = compute(cores.clone(), Request { key, parameters, body }).await?;
    cores.claimed().filter(|_| is_stored).map_or(Ok(()), |claim| session.record(claim))?;

    let (engine, setup, constant_time) = (cores.accelerator().engine(), cores.setup(), cores.is_constant_time());
    Ok(Reply::other(Status::OK, "application/octet-stream", file).with_cost_header(move |cost| {
        let (stats, setup) = (Stats::new(engine, cost.work - setup), Stats::new(engine, setup));
        let costs =
            Reply::encode(&Costs { stats, setup, network_instructions: cost.network_instructions, constant_time });
        format!("{COSTS_HEADER}: {}", String::from_utf8_lossy(&costs))
    }))
}
