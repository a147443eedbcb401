//! The microcode packs that an administrator has loaded. They have names of their own, so none can
//! stand in for a built-in kernel.

use alloc::format;

use scotopic_check::Kernel;
use scotopic_protocol::api::{PackInfo, PackList};

use super::audit::Act;
use super::exchange::Call;
use super::holdings::{Holdings, PACK};
use super::{MAX_PACKS, Service};
use crate::LoadedPack;
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};

fn describe(name: &str, loaded: &LoadedPack) -> PackInfo {
    let pack = loaded.pack();
    PackInfo { name: name.into(), curve: pack.curve.clone(), pairing_cycles: pack.profile(Kernel::Pairing).cycles() }
}

impl Holdings {
    pub fn pack(&self, name: &str) -> Result<&LoadedPack, Refusal> {
        let unknown = || Refusal::new(Status::NOT_FOUND, "unknown_pack", format!("there is no pack {name:?}"));
        self.packs.get(name).ok_or_else(unknown)
    }

    pub fn check_room_for_pack(&self, name: &str) -> Result<(), Refusal> {
        if self.packs.len() < MAX_PACKS || self.packs.contains_key(name) {
            return Ok(());
        }
        let message = format!("the appliance holds at most {MAX_PACKS} packs; delete one first");
        Err(Refusal::new(Status::INSUFFICIENT_STORAGE, "too_many_packs", message))
    }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_packs(&self) -> Result<Reply, Refusal> {
        let packs = self.phase.holdings()?.packs.iter().map(|(name, pack)| describe(name, pack)).collect();
        Ok(Reply::json(Status::OK, &PackList { packs }))
    }

    pub(super) fn put_pack(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        self.phase.holdings()?.check_room_for_pack(name)?;
        let pack = self.accelerator.load_pack(call.body)?;
        let info = describe(name, &pack);
        let holdings = self.act(Act::Ordinary("pack.put", name), call, &[(&[PACK, name].concat(), Some(call.body))])?;
        Ok(Reply::json(Status::stored(holdings.packs.insert(name.into(), pack).is_some()), &info))
    }

    pub(super) fn delete_pack(&mut self, name: &str, call: &Call) -> Result<Reply, Refusal> {
        self.phase.holdings()?.pack(name)?;
        self.act(Act::Essential("pack.delete", name), call, &[(&[PACK, name].concat(), None)])?.packs.remove(name);
        Ok(Reply::empty())
    }
}
