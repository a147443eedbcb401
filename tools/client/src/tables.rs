//! The tables that a decryption searches.

use std::io::Read;

use scotopic_protocol::api::{self, TableInfo, TableReply};
use scotopic_protocol::file;
use ureq::http::Method;

use crate::{Client, Error, flagged};

impl Client {
    /// The discrete-logarithm tables.
    pub fn tables(&self) -> Result<Vec<TableInfo>, Error> {
        Ok(self.http.get::<api::TableList>("/v1/tables")?.tables)
    }

    /// Streams a table file of `length` bytes.
    pub fn put_table(&self, curve: &str, table: impl Read, length: u64) -> Result<TableReply, Error> {
        self.http.stream(Method::PUT, &table_path(curve)?, table, length)
    }

    /// Has the appliance build a table of 2^`bits` entries on its cores.
    pub fn build_table(&self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<TableReply, Error> {
        let path = format!("{}?bits={bits}&fingerprint_bits={fingerprint_bits}", table_path(curve)?);
        self.http.send(Method::POST, &flagged(path, "timeline", self.timeline), &[])
    }

    /// The curve then gets an automatic table on its next use.
    pub fn delete_table(&self, curve: &str) -> Result<(), Error> {
        self.http.delete(&table_path(curve)?)
    }
}

fn table_path(curve: &str) -> Result<String, Error> {
    file::check_curve_name(curve)?;
    Ok(format!("/v1/tables/{curve}"))
}
