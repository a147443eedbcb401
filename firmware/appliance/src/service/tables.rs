//! The discrete-log tables' routes.

use alloc::rc::Rc;

use scotopic_protocol::Stats;
use scotopic_protocol::api::{TableInfo, TableList, TableReply};

use super::Service;
use crate::Error;
use crate::fabric::Fabric;
use crate::http::{Refusal, Reply, Status};
use crate::table::{Loader, Table};

/// The largest table, with room for its header and checksum.
pub const MAX_FILE_BYTES: u64 = (1280 << 20) + 4096;

/// An upload holds a clone for as long as it lasts, however it ends.
#[derive(Clone, Default)]
pub struct UploadTurn(Rc<()>);

pub struct Upload {
    loader: Loader,
    _turn: UploadTurn,
}

impl Upload {
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        Ok(self.loader.feed(bytes)?)
    }
}

fn describe(table: &Table) -> TableInfo {
    TableInfo { curve: table.curve().into(), bits: table.bits(), fingerprint_bits: table.fingerprint_bits() }
}

impl<F: Fabric> Service<F> {
    pub(super) fn list_tables(&self) -> Reply {
        Reply::json(Status::OK, &TableList { tables: self.accelerator.tables().map(describe).collect() })
    }

    /// Uploads take turns, since each reserves its table's memory at the start.
    pub(super) fn begin_upload(&self, curve: &str, length: u64) -> Result<Upload, Refusal> {
        if !self.accelerator.curves().any(|known| known == curve) {
            return Err(Error::UnknownCurve(curve.into()).into());
        }
        if Rc::strong_count(&self.upload_turn.0) > 1 {
            return Err(Refusal::busy("another table is being uploaded"));
        }
        Ok(Upload { loader: Loader::new(curve, length), _turn: self.upload_turn.clone() })
    }

    pub(super) fn finish_upload(&mut self, upload: Upload) -> Result<Reply, Refusal> {
        let table = upload.loader.finish()?;
        let info = describe(&table);
        self.accelerator.install_table(table)?;
        Ok(self.table_reply(info, false))
    }

    pub(super) fn build_table(&mut self, table: TableInfo, timeline: bool) -> Result<Reply, Refusal> {
        self.accelerator.build_table(&table.curve, table.bits, table.fingerprint_bits)?;
        Ok(self.table_reply(table, timeline))
    }

    pub(super) fn delete_table(&mut self, curve: &str) -> Result<Reply, Refusal> {
        match self.accelerator.remove_table(curve)? {
            Some(_) => Ok(Reply::empty()),
            None => Err(Error::NoTable(curve.into()).into()),
        }
    }

    fn table_reply(&self, table: TableInfo, timeline: bool) -> Reply {
        let timeline = self.timeline(timeline);
        Reply::json_with_cost(Status::OK, move |cost| TableReply {
            table: table.clone(),
            stats: Stats::new(F::ENGINE, cost.work),
            timeline: timeline.since(cost.origin),
        })
    }
}
