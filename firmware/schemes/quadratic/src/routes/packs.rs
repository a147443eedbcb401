//! The microcode packs that an administrator has loaded. They have names of their own, so none can
//! stand in for a built-in kernel.

use alloc::rc::Rc;

use scotopic_check::Kernel;
use scotopic_compute::{Call, Collection, Cores, Entry, Object, pending};
use scotopic_http::{Refusal, Reply, Status};
use scotopic_protocol::api::{PackInfo, PackList};

use crate::LoadedPack;

pub const MAX_PACKS: usize = 16;

pub static PACKS: Collection = Collection {
    noun: "pack",
    state: None,
    exact_state: |_| None,
    unknown: "unknown_pack",
    most: Some((MAX_PACKS, "too_many_packs")),
    is_granted: None,
    load: |cores, entry| pending(load(cores, entry)),
};

pub struct StoredPack {
    pub loaded: LoadedPack,
    info: PackInfo,
}

async fn load(cores: Cores, Entry { name, file, .. }: Entry) -> Result<Object, Refusal> {
    let loaded = crate::load_pack(&cores, &file)?;
    let (curve, pairing_cycles) = (loaded.pack().curve.clone(), loaded.pack().profile(Kernel::Pairing).cycles());
    Ok(Object {
        value: Rc::new(StoredPack { loaded, info: PackInfo { name, curve, pairing_cycles } }),
        keys: 0,
        bytes: 0,
    })
}

pub async fn list(call: Call) -> Result<Reply, Refusal> {
    let packs = call.list::<StoredPack>(&PACKS)?.iter().map(|pack| pack.info.clone()).collect();
    Ok(Reply::json(Status::OK, &PackList { packs }))
}

pub async fn put(call: Call) -> Result<Reply, Refusal> {
    let (pack, status) = call.put::<StoredPack>(&PACKS, &[], call.name()).await?;
    Ok(Reply::json(status, &pack.info))
}

pub async fn delete(call: Call) -> Result<Reply, Refusal> {
    call.appliance.delete(&PACKS, call.name()).map(|()| Reply::empty())
}
