//! Loading keys, projecting, and decrypting.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::words::FP12;
use scotopic_compute::{Cores, Place};
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::{CiphertextView, KeyView, ProjectionView, within};
use zeroize::Zeroizing;

use crate::curves::Curves;
use crate::{Error, FunctionKey, Job, Masked, Projection, Solver, Timing, qf};

pub fn load_key(cores: &Cores, view: &KeyView) -> Result<FunctionKey, Error> {
    FunctionKey::load(&mut cores.job(&Curves::of(cores)?.of_file(view.header())?.pack)?, view)
}

/// It runs nothing on the fabric.
pub fn load_projection(cores: &Cores, view: &ProjectionView) -> Result<Projection, Error> {
    Ok(Projection::new(Curves::of(cores)?.of_file(view.header)?.projector()?, view))
}

/// The refusals of a decryption that need neither the cores nor a table.
pub fn admit(cores: &Cores, keys: &[&FunctionKey], ciphertext: &CiphertextView) -> Result<(), Error> {
    within("the number of keys", keys.len(), 1, MAX_KEYS)?;
    Curves::of(cores)?.of_file(ciphertext.header())?;
    (1..).zip(keys).try_for_each(|(number, key)| key.admit(number, ciphertext))
}

/// The table with which these keys decrypt. No refusal here depends on a ciphertext.
pub fn solver(cores: &Cores, keys: &[&FunctionKey], timing: Timing) -> Result<Rc<Solver>, Error> {
    let curve = keys.first().map(|key| key.curve()).unwrap_or_default();
    let solver = Curves::of(cores)?.named(curve)?.solver.borrow().clone();
    let solver = solver.ok_or_else(|| Error::NoTable(curve.into()))?;
    if timing == Timing::Constant {
        (1..).zip(keys).try_for_each(|(number, key)| solver.check_sweep(number, key.result_bound()))?;
    }
    Ok(solver)
}

/// The projected ciphertext's file. In constant time its jobs and instructions depend on public values alone.
pub async fn project(
    cores: &Cores,
    projection: &Projection,
    ciphertext: &CiphertextView<'_>,
    timing: Timing,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    projection.admit(ciphertext)?;
    let curves = Curves::of(cores)?;
    qf::project(&mut cores.job(curves.of_file(ciphertext.header())?.projector()?)?, projection, ciphertext, timing)
        .await
}

/// Opens a job, and leaves each key's element of GT in an array.
async fn evaluate<'c>(
    cores: &Cores,
    curves: &'c Curves,
    keys: &[&FunctionKey],
    ciphertext: &CiphertextView<'_>,
    timing: Timing,
) -> Result<(Job<'c>, Place), Error> {
    admit(cores, keys, ciphertext)?;
    cores.pause_if_due().await;
    let mut job = cores.job(&curves.of_file(ciphertext.header())?.pack)?;
    let elements = job.memory.shared(keys.len() * FP12)?;
    qf::evaluate(&mut job, keys, ciphertext, timing, elements).await.map(|()| (job, elements))
}

/// One result for each key, in variable time. It refuses for the first key that has none.
pub async fn decrypt(
    cores: &Cores,
    solver: &Solver,
    keys: &[&FunctionKey],
    ciphertext: &CiphertextView<'_>,
) -> Result<Vec<i64>, Error> {
    let (curves, bounds) = (Curves::of(cores)?, keys.iter().map(|key| key.result_bound()));
    let (mut job, elements) = evaluate(cores, &curves, keys, ciphertext, Timing::Variable).await?;
    let found = solver.search(&mut job, elements, bounds.clone()).await?;
    let missing = |key, bound| solver.check_reach(key, bound).err().unwrap_or(Error::NotFound { key, bound });
    (1..).zip(bounds).zip(found).map(|((key, bound), result)| result.ok_or_else(|| missing(key, bound))).collect()
}

/// One result for each key, which is no error if it is not found. The jobs, the instructions, the number of probes and
/// any refusal depend on public values alone.
pub async fn decrypt_constant_time(
    cores: &Cores,
    solver: &Solver,
    keys: &[&FunctionKey],
    ciphertext: &CiphertextView<'_>,
) -> Result<Vec<Masked>, Error> {
    let curves = Curves::of(cores)?;
    let (mut job, elements) = evaluate(cores, &curves, keys, ciphertext, Timing::Constant).await?;
    solver.sweep(&mut job, elements, keys.iter().map(|key| key.result_bound())).await
}
