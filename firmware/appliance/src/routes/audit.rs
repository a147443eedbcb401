//! Reading and trimming the audit log.

use alloc::format;
use alloc::vec::Vec;

use scotopic_compute::Call;
use scotopic_http::{Refusal, Reply, Status, json};
use scotopic_protocol::admin::AuditPage;

use crate::session::Session;
use crate::stored::audit::{Act, entry_name};

const PAGE_ENTRIES: usize = 200;

pub async fn read(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let state = session.state();
    let mut later = state.log()?.after(call.parameters.number("after")?.unwrap_or(0));
    let page = later.by_ref().take(PAGE_ENTRIES).map(|(_, entry)| json("the audit log", entry));
    Ok(Reply::json(Status::OK, &AuditPage { entries: page.collect::<Result<_, _>>()?, more: later.next().is_some() }))
}

pub async fn trim(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let missing = || Refusal::bad_parameter("give the last entry to remove, as in ?through=100");
    let (through, (first, last)) =
        (call.parameters.number("through")?.ok_or_else(missing)?, session.state().log()?.span());
    if through > last {
        return Err(Refusal::bad_parameter(format!("the audit log ends at entry {last}")));
    }
    let names: Vec<_> = (first..=through).map(entry_name).collect();
    let removals: Vec<_> = names.iter().map(|name| (name.as_str(), None)).collect();
    if !removals.is_empty() {
        session.act(Act::Essential("audit.trim", &format!("through {through}")), &removals, |_| ())?;
    }
    Ok(Reply::empty())
}
