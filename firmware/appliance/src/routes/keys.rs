//! The stored keys. No route but the backup's gives one back.

use scotopic_compute::{Appliance, Call, Key};
use scotopic_http::{Refusal, Reply, Status};
use scotopic_protocol::Stats;
use scotopic_protocol::api::{KeyList, KeyReply};

use crate::session::Session;
use crate::stored::keys::KEYS;

pub async fn list(_: &Session, call: &Call) -> Result<Reply, Refusal> {
    Ok(Reply::json(
        Status::OK,
        &KeyList { keys: call.list::<Key>(&KEYS)?.iter().map(|key| key.info.clone()).collect() },
    ))
}

pub async fn put(_: &Session, call: &Call) -> Result<Reply, Refusal> {
    let (key, status) = call.put::<Key>(&KEYS, &[], call.name()).await?;
    let (key, engine, table) = (key.info.clone(), call.cores.accelerator().engine(), call.cores.setup());
    Ok(Reply::json_with_cost(status, move |cost| KeyReply {
        key: key.clone(),
        stats: Stats::new(engine, cost.work - table),
    }))
}

pub async fn delete(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    session.delete(&KEYS, call.name()).map(|()| Reply::empty())
}
