//! The discrete-log tables' routes. A table is public and large, so it is not kept on the card.

use alloc::boxed::Box;
use alloc::format;

use scotopic_protocol::Stats;
use scotopic_protocol::api::{TableInfo, TableList, TableReply};

use super::Service;
use super::audit::Act;
use super::exchange::{Call, Work};
use super::refusals::malformed;
use super::timeline::Timeline;
use crate::budget::Share;
use crate::fabric::Fabric;
use crate::http::{Progress, Refusal, Reply, Status};
use crate::table::{self, Loader, Table};
use crate::{Error, TableBuild};

/// The largest table, with room for its header and checksum.
pub const MAX_FILE_BYTES: u64 = table::bytes_for(table::MAX_BITS) as u64 + 4096;

pub struct Upload {
    loader: Loader,
    /// Its turn and its memory.
    _shares: [Share; 2],
}

impl Upload {
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        Ok(self.loader.feed(bytes)?)
    }
}

pub struct Building {
    build: TableBuild,
    timeline: Timeline,
}

fn describe(table: &Table) -> TableInfo {
    TableInfo { curve: table.curve().into(), bits: table.bits(), fingerprint_bits: table.fingerprint_bits() }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_tables(&self) -> Reply {
        Reply::json(Status::OK, &TableList { tables: self.accelerator.tables().map(describe).collect() })
    }

    pub(super) fn begin_upload(&self, curve: &str, length: u64) -> Result<Box<Upload>, Refusal> {
        if !self.accelerator.curves().any(|known| known == curve) {
            return Err(Error::UnknownCurve(curve.into()).into());
        }
        self.phase.unlocked()?.check_audit_room()?;
        let shares = [self.take_sole_turn()?, self.accelerator.reserve_table(length as usize)?];
        Ok(Box::new(Upload { loader: Loader::new(curve, length), _shares: shares }))
    }

    pub(super) fn finish_upload(&mut self, call: &mut Call) -> Result<Reply, Refusal> {
        let Some(Work::Upload(upload)) = call.work.take() else { return Err(malformed("no table was sent")) };
        let Upload { loader, _shares: shares } = *upload;
        drop(shares);
        let table = loader.finish()?;
        let info = describe(&table);
        self.accelerator.install_table(table)?;
        self.table_reply("table.put", info, Timeline::new(F::ENGINE, false), call)
    }

    pub(super) fn build_table(
        &mut self,
        table: &TableInfo,
        timeline: bool,
        call: &mut Call,
    ) -> Result<Progress, Refusal> {
        let mut building = match call.work.take() {
            Some(Work::Table(building)) => building,
            _ => {
                self.phase.unlocked()?.check_audit_room()?;
                let build = self.accelerator.start_table(&table.curve, table.bits, table.fingerprint_bits)?;
                Box::new(Building { build, timeline: Timeline::new(F::ENGINE, timeline) })
            }
        };
        let start = self.accelerator.counts();
        let full = self.accelerator.continue_table(&mut building.build)?;
        building.timeline.add_slice(start, &self.accelerator);
        if full {
            return self.table_reply("table.build", table.clone(), building.timeline, call).map(Progress::Done);
        }
        *call.work = Some(Work::Table(building));
        Ok(Progress::Paused(None))
    }

    pub(super) fn delete_table(&mut self, curve: &str, call: &Call) -> Result<Reply, Refusal> {
        if !self.accelerator.remove_table(curve)? {
            return Err(Error::NoTable(curve.into()).into());
        }
        self.act(Act::Essential("table.delete", curve), call, &[]).map(|_| Reply::empty())
    }

    /// The table is in place by now, so its entry in the log cannot be refused.
    fn table_reply(
        &mut self,
        action: &'static str,
        table: TableInfo,
        timeline: Timeline,
        call: &Call,
    ) -> Result<Reply, Refusal> {
        self.act(Act::Essential(action, &format!("{}, 2^{} entries", table.curve, table.bits)), call, &[])?;
        Ok(Reply::json_with_cost(Status::OK, move |cost| TableReply {
            table: table.clone(),
            stats: Stats::new(F::ENGINE, cost.work),
            timeline: timeline.since(cost.origin),
        }))
    }
}
