//! Loading keys, projecting, and decrypting.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::Kernel;
use scotopic_check::words::FP12;
use scotopic_compute::{Cores, Inflow, Mark, WindowFull};
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::{CiphertextView, KeyView, ProjectionView, within};

use crate::curves::Curves;
use crate::qf::Input;
use crate::{Error, FunctionKey, Job, Masked, Projection, Solver, Timing, qf};

/// A ciphertext, and what its points must satisfy.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// They must be in their subgroups.
    Strict(CiphertextView<'a>),
    /// Those of G1 need only be on the curve, which is quicker to check. The pairing ignores their torsion.
    Lenient(CiphertextView<'a>),
    /// It is projected first, while it arrives. They need only be on their curves.
    Projected(&'a Projection, &'a Rc<Inflow>),
}

impl<'a> From<&CiphertextView<'a>> for Operand<'a> {
    fn from(view: &CiphertextView<'a>) -> Self {
        Operand::Strict(*view)
    }
}

pub async fn load_key(cores: &Cores, view: &KeyView<'_>) -> Result<FunctionKey, Error> {
    FunctionKey::load(cores, &Curves::of(cores)?.of_file(view.header())?.pack, view).await
}

/// It runs nothing on the fabric.
pub fn load_projection(cores: &Cores, view: &ProjectionView) -> Result<Projection, Error> {
    Curves::of(cores)?.of_file(view.header)?.projector().map(|_| Projection::new(view))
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

async fn project<'c>(
    cores: &Cores,
    curves: &'c Curves,
    projection: &Projection,
    body: &Rc<Inflow>,
) -> Result<(Job<'c>, Input), Error> {
    let curve = {
        let bytes = body.peek();
        let view = CiphertextView::parse(&bytes)?;
        projection.admit(&view).and(curves.of_file(view.header()))?
    };
    loop {
        let mut job = cores.job(curve.projector()?)?;
        if let Some(input) = qf::project(&mut job, projection, body).await? {
            return Ok((job.switch(&curve.pack)?, input));
        }
        drop(job);
        cores.receive(body).await;
    }
}

/// Opens a job, with the points of its Miller loops. What `allocate` gives can outlast those.
async fn open<'c, T>(
    cores: &Cores,
    curves: &'c Curves,
    keys: &[&FunctionKey],
    operand: Operand<'_>,
    allocate: impl FnOnce(&mut Job) -> Result<T, WindowFull>,
) -> Result<(Job<'c>, Input, T, Mark), Error> {
    cores.pause_if_due().await;
    match operand {
        Operand::Projected(projection, body) => {
            within("the number of keys", keys.len(), 1, MAX_KEYS)?;
            (1..)
                .zip(keys)
                .try_for_each(|(key, own)| projection.feeds(own).then_some(()).ok_or(Error::WrongSetup { key }))?;
            let (mut job, input) = project(cores, curves, projection, body).await?;
            let (room, mark) = (allocate(&mut job)?, job.memory.mark());
            Ok((job, input, room, mark))
        }
        Operand::Strict(view) | Operand::Lenient(view) => {
            admit(cores, keys, &view)?;
            let mut job = cores.job(&curves.of_file(view.header())?.pack)?;
            let g1_test = if matches!(operand, Operand::Strict(_)) { Kernel::G1Check } else { Kernel::G1OnCurve };
            let (room, mark) = (allocate(&mut job)?, job.memory.mark());
            let input = Input::stage(&mut job, &view, g1_test, !keys.iter().all(|key| key.is_diagonal()))?;
            Ok((job, input, room, mark))
        }
    }
}

/// One result for each key, in variable time. It refuses for the first key that has none.
pub async fn decrypt(
    cores: &Cores,
    solver: &Solver,
    keys: &[&FunctionKey],
    ciphertext: impl Into<Operand<'_>>,
) -> Result<Vec<i64>, Error> {
    let (curves, bounds) = (Curves::of(cores)?, keys.iter().map(|key| key.result_bound()));
    let allocate = |job: &mut Job| job.memory.shared(keys.len() * FP12);
    let (mut job, input, elements, mark) = open(cores, &curves, keys, ciphertext.into(), allocate).await?;
    qf::variable::evaluate(&mut job, keys, &input, elements).await?;
    job.memory.release(mark);
    let found = solver.search(&mut job, elements, bounds.clone()).await?;
    let missing = |key, bound| solver.check_reach(key, bound).err().unwrap_or(Error::NotFound { key, bound });
    (1..).zip(bounds).zip(found).map(|((key, bound), result)| result.ok_or_else(|| missing(key, bound))).collect()
}

/// One result for each key, which is no error if it is not found. The jobs, the instructions, the number of probes and
/// any refusal depend on public values alone. The search starts the deadline.
pub async fn decrypt_constant_time(
    cores: &Cores,
    solver: &Solver,
    keys: &[&FunctionKey],
    ciphertext: impl Into<Operand<'_>>,
) -> Result<Vec<Masked>, Error> {
    let (curves, bounds) = (Curves::of(cores)?, keys.iter().map(|key| key.result_bound()));
    let largest = bounds.clone().max().unwrap_or(0);
    let allocate = |job: &mut Job| Ok((job.memory.shared(keys.len() * FP12)?, solver.room(job, largest)?));
    let (mut job, input, (elements, room), mark) = open(cores, &curves, keys, ciphertext.into(), allocate).await?;
    qf::constant::evaluate(&mut job, keys, &input, elements).await?;
    solver.furnish(&mut job, room);
    job.wait().await?;
    job.memory.release(mark);
    solver.sweep(cores, &mut job, room, elements, bounds).await
}
