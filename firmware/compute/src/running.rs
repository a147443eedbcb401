//! An operation as a coroutine. It waits only for the cores, so it needs no executor and no waker.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use scotopic_check::Library;
use scotopic_store::Random;

use crate::budget::{Budget, Share};
use crate::fabric::{Fabric, Geometry};
use crate::slice::Slice;
use crate::{Batch, Blame, Claim, Error, Limbs};

/// Every operation may hold this much, so that large ones cannot shut a small one out.
const FREE_BYTES: usize = 512 << 10;

pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Error>>>>;

pub fn pending<T>(operation: impl Future<Output = Result<T, Error>> + 'static) -> Pending<T> {
    Box::pin(operation)
}

/// All that an operation has of the appliance.
#[derive(Clone)]
pub struct Cores(Rc<Shared>);

struct Shared {
    geometry: Geometry,
    random: Random,
    budget: Budget,
    free_bytes: Cell<usize>,
    shares: RefCell<Vec<Share>>,
    batch: Cell<Option<Batch>>,
    outputs: Cell<Option<Vec<Limbs>>>,
    claim: Cell<Option<Claim>>,
}

impl Cores {
    pub fn geometry(&self) -> Geometry {
        self.0.geometry
    }

    pub fn random(&self) -> &Random {
        &self.0.random
    }

    /// Claims heap until the operation ends. It must precede any allocation that grows with the request,
    /// as the firmware cannot survive running out.
    pub fn reserve(&self, bytes: usize) -> Result<(), Error> {
        let free = self.0.free_bytes.replace(self.0.free_bytes.get().saturating_sub(bytes));
        let share = self.0.budget.take(bytes.saturating_sub(free));
        let share = share.ok_or_else(|| Error::new(Blame::Load, "busy", "no memory is free for the request"))?;
        self.0.shares.borrow_mut().push(share);
        Ok(())
    }

    /// Makes the reply depend on this use of the request's key being allowed.
    pub fn claim(&self, claim: Claim) {
        self.0.claim.set(Some(claim));
    }

    pub fn batch(&self, library: &'static Library) -> Result<Batch, Error> {
        Ok(Batch::new(self.geometry(), library)?)
    }

    /// Returns the batch's outputs. If its job fails, the operation is dropped here.
    pub async fn run(&self, batch: Batch) -> Vec<Limbs> {
        self.0.batch.set(Some(batch));
        poll_fn(|_| self.0.outputs.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Ends the slice, for an operation that has long work of its own to do.
    pub async fn pause(&self) {
        let mut paused = false;
        poll_fn(|_| if core::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }).await
    }
}

/// Dropping it stops the operation.
pub struct Running<T> {
    operation: Pending<T>,
    cores: Cores,
}

impl<T> Running<T> {
    /// `budget` is for [`Cores::reserve`].
    pub fn new(geometry: Geometry, random: Random, budget: Budget, start: impl FnOnce(Cores) -> Pending<T>) -> Self {
        let (free_bytes, shares, batch, outputs) = (FREE_BYTES.into(), RefCell::default(), None.into(), None.into());
        let claim = None.into();
        let cores = Cores(Rc::new(Shared { geometry, random, budget, free_bytes, shares, batch, outputs, claim }));
        Running { operation: start(cores.clone()), cores }
    }

    /// What the operation has [claimed](Cores::claim).
    pub fn claim(&self) -> Option<Claim> {
        self.cores.0.claim.get()
    }

    /// Runs one slice, and wipes the fabric. It must not be called again after a result or an error.
    pub fn advance(&mut self, fabric: &mut impl Fabric) -> Result<Option<T>, Error> {
        let mut slice = Slice::new(fabric);
        let outcome = self.run(&mut slice);
        slice.wipe().and(outcome)
    }

    fn run<F: Fabric>(&mut self, slice: &mut Slice<F>) -> Result<Option<T>, Error> {
        while !slice.is_due() {
            if let Poll::Ready(result) = self.operation.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result.map(Some);
            }
            let Some(batch) = self.cores.0.batch.take() else { break };
            self.cores.0.outputs.set(Some(slice.run(batch)?));
        }
        Ok(None)
    }
}
