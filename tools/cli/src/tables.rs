//! Discrete-logarithm tables on the host: building them, lending them to an appliance, and waiting for its own.

use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use scotopic_bench::QUICK_TABLE_BITS;
use scotopic_client::Client;
use scotopic_protocol::api::Building;
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, Table};
use scotopic_schemes::Curve;

use crate::appliance::Session;
use crate::files::{self, Output};
use crate::output;

const DAMAGED: &str = "cannot load the cached table; if it is damaged, delete it";

/// Builds a table, and writes its file.
pub fn build_file(curve: Curve, bits: u32, fingerprint_bits: u32, output: Output) -> Result<()> {
    let start = Instant::now();
    let table = build(curve, bits, fingerprint_bits)?;
    let bar = output::progress("writing the table", table.file_bytes());
    output.write_with(|file| table.write(|bytes| file.write_all(bytes).map(|()| bar.inc(bytes.len() as u64))))?;
    drop(bar);
    output::note(format_args!("built 2^{bits} entries for {curve} in {:.1} s", start.elapsed().as_secs_f64()));
    Ok(())
}

/// Builds a table in memory, on every core, with a progress bar.
fn build(curve: Curve, bits: u32, fingerprint_bits: u32) -> Result<Table> {
    let mut table = Table::new(curve.name(), bits, fingerprint_bits)?;
    let bar = output::progress("building the table", 1 << bits);
    scotopic_schemes::table::fingerprints(curve, 1 << bits, |first, batch| {
        bar.inc(batch.len() as u64);
        (first..).zip(batch).try_for_each(|(index, &fingerprint)| table.insert(index, fingerprint).map(drop))
    })?;
    Ok(table)
}

/// Makes a call during which the appliance may build a table, and shows how far that has come.
pub fn with_progress<T>(client: &Client, call: impl FnOnce() -> T) -> T {
    const PERIOD: Duration = Duration::from_millis(500);
    let (watcher, (running, ended)) = (client.with_own_connections(), mpsc::channel::<()>());
    // Nothing waits for it, so that a slow health check never delays the result.
    thread::spawn(move || {
        let mut shown = None;
        while ended.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
            let Some(Building { curve, bits, entries }) = watcher.health().ok().and_then(|health| health.building)
            else {
                continue;
            };
            if ended.try_recv() == Err(mpsc::TryRecvError::Disconnected) {
                break;
            }
            shown.take_if(|(size, _)| *size != bits);
            let (_, bar) = shown.get_or_insert_with(|| {
                output::note(format_args!(
                    "the appliance is building a table of 2^{bits} entries for {}",
                    output::printable(&curve)
                ));
                (bits, output::progress("building", 1u64.unbounded_shl(bits)))
            });
            bar.set_position(entries);
        }
    });
    let outcome = call();
    drop(running);
    outcome
}

/// The size of the appliance's table for this curve, if it has one.
pub fn present(session: &Session, curve: Curve) -> Result<Option<u32>> {
    let tables = session.call(|client| client.tables())?;
    Ok(tables.iter().find(|table| table.curve == curve.name()).map(|table| table.bits))
}

/// Removes, when dropped, a table that this command gave to an appliance.
pub struct Loan<'a>(pub &'a Session, pub Curve);

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // It fails if the table never arrived or the appliance has gone; nothing is left to undo then.
        let _ = self.0.delete_table(self.1.name());
    }
}

/// Lends the appliance a table of 2^`bits` entries or the most that it holds, unless it has its own. Gives the size in use.
pub fn provide(session: &Session, curve: Curve, bits: u32) -> Result<(u32, Option<Loan<'_>>)> {
    if let Some(bits) = present(session, curve)? {
        return Ok((bits, None));
    }
    let memory = session.call(|client| client.health())?.engine().chip.limits.tables;
    let bits = bits.min(scotopic_quadratic::table::bits_within(memory));
    if bits <= QUICK_TABLE_BITS {
        upload(session, &obtain(curve, bits)?)?;
    } else {
        session.load_table(&cached(curve, bits)?).context(DAMAGED)?;
    }
    Ok((bits, Some(Loan(session, curve))))
}

/// A table of 2^`bits` entries in this process.
pub fn obtain(curve: Curve, bits: u32) -> Result<Table> {
    match bits <= QUICK_TABLE_BITS {
        true => build(curve, bits, MAX_FINGERPRINT_BITS),
        false => read(curve, &cached(curve, bits)?).context(DAMAGED),
    }
}

pub fn read(curve: Curve, path: &Path) -> Result<Table> {
    scotopic_bench::read_table(curve, path).with_context(|| format!("cannot read {}", files::name(path)))
}

pub fn upload(session: &Session, table: &Table) -> Result<()> {
    let mut file = Vec::new();
    let Ok(()) = table.write(|bytes| {
        file.extend_from_slice(bytes);
        Ok::<_, Infallible>(())
    });
    let bar = output::progress("loading the table", table.file_bytes());
    session.call(|client| client.put_table(table.curve(), bar.wrap_read(&file[..]), table.file_bytes())).map(drop)
}

/// The file of a table that takes long to build.
fn cached(curve: Curve, bits: u32) -> Result<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new("."));
    let folder = checkout.join("build/tables");
    let path = folder.join(format!("{curve}-{bits}.table"));
    if !path.exists() {
        output::note(format_args!("building {}, which later runs reuse", files::name(&path)));
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", files::name(&folder)))?;
        build_file(curve, bits, MAX_FINGERPRINT_BITS, Output::new(&path, true)?)?;
    }
    Ok(path)
}
