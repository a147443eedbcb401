//! The discrete-log tables' routes. A table is public and large, so it is not kept on the card.

use alloc::format;

use scotopic_compute::Call;
use scotopic_http::{Refusal, Reply, Status};
use scotopic_protocol::api::{TableInfo, TableList, TableReply};

use super::results::Accounts;
use crate::curves::Curves;
use crate::table::{self, Loader, MAX_FINGERPRINT_BITS, Table};

/// The largest table, with room for its header and checksum.
pub const MAX_FILE_BYTES: usize = table::bytes_for(table::MAX_BITS) + 4096;

fn describe(table: &Table) -> TableInfo {
    TableInfo { curve: table.curve().into(), bits: table.bits(), fingerprint_bits: table.fingerprint_bits() }
}

fn curve(call: &Call) -> &str {
    call.parameters.get("curve").unwrap_or_default()
}

pub async fn list(call: Call) -> Result<Reply, Refusal> {
    let tables = crate::tables(&call.cores)?.iter().map(|solver| describe(solver.table())).collect();
    Ok(Reply::json(Status::OK, &TableList { tables }))
}

pub async fn put(call: Call) -> Result<Reply, Refusal> {
    let curves = Curves::of(&call.cores)?;
    curves.named(curve(&call))?;
    let shares = (call.appliance.take_sole_turn()?, curves.reserve_table(call.body_bytes as usize)?);
    let mut loader = Loader::new(curve(&call), call.body_bytes);
    while let Some(piece) = call.next_piece().await {
        loader.feed(&piece)?;
    }
    drop(shares);
    let (table, accounts) = (loader.finish()?, Accounts::start(&call.cores, false)?);
    let info = describe(&table);
    crate::install_table(&call.cores, table)?;
    reply(&call, "table.put", info, accounts)
}

pub async fn build(call: Call) -> Result<Reply, Refusal> {
    let Call { cores, parameters, .. } = &call;
    let missing = || Refusal::bad_parameter("give the table's size, as in ?bits=16 for 2^16 entries");
    let bits = parameters.number("bits")?.ok_or_else(missing)?;
    let fingerprint_bits = parameters.number("fingerprint_bits")?.unwrap_or(MAX_FINGERPRINT_BITS);
    let accounts = Accounts::start(cores, parameters.flag("timeline")?)?;
    crate::build_table(cores, curve(&call), bits, fingerprint_bits).await?;
    reply(&call, "table.build", TableInfo { curve: curve(&call).into(), bits, fingerprint_bits }, accounts)
}

pub async fn delete(call: Call) -> Result<Reply, Refusal> {
    crate::remove_table(&call.cores, curve(&call)).await?;
    call.appliance.log("table.delete", curve(&call)).map(|()| Reply::empty())
}

fn reply(call: &Call, action: &str, table: TableInfo, accounts: Accounts) -> Result<Reply, Refusal> {
    call.appliance.log(action, &format!("{}, 2^{} entries", table.curve, table.bits))?;
    Ok(Reply::json_with_cost(Status::OK, move |cost| TableReply {
        table: table.clone(),
        stats: accounts.stats(cost),
        timeline: accounts.timeline(cost),
    }))
}
