//! One operation's share of the accelerator: its slices, its memory, its accounts and its deadline.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};
use core::time::Duration;

use scotopic_check::Microcode;
use scotopic_http::{Budget, Clock, Hold, Share};
use scotopic_protocol::Counts;
use scotopic_store::Random;

use crate::device::Expected;
use crate::fabric::Geometry;
use crate::{Accelerator, Claim, Error, Job, Recording, Timeline};

/// Every operation may hold this much, so that large ones cannot shut a small one out.
const FREE_BYTES: usize = 512 << 10;
/// A deadline, as a multiple of the predicted work.
const MARGIN: f64 = 1.5;

pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Error>>>>;

pub fn pending<T>(operation: impl Future<Output = Result<T, Error>> + 'static) -> Pending<T> {
    Box::pin(operation)
}

/// What an operation computes with. Clones stand for the same operation.
#[derive(Clone)]
pub struct Cores(Rc<Operation>);

struct Operation {
    accelerator: Accelerator,
    random: Random,
    clock: Option<Rc<dyn Clock>>,
    memory: Budget,
    free_bytes: Cell<usize>,
    shares: RefCell<Vec<Share>>,
    claim: Cell<Option<Claim>>,
    /// The accelerator's totals when the last slice ended, and the part of them that is not this operation's.
    paused_at: Cell<Counts>,
    others: Cell<Counts>,
    setup: Cell<Counts>,
    timeline: OnceCell<Timeline>,
    constant_time: Cell<Option<ConstantTime>>,
}

#[derive(Clone, Copy)]
struct ConstantTime {
    slice_start: Duration,
    /// What was predicted for the slices that have ended.
    earlier: Counts,
}

fn deadline(predicted: Counts) -> Duration {
    Duration::from_nanos((MARGIN * predicted.device_ms().unwrap_or_default() * 1e6) as u64)
}

impl Cores {
    /// `memory` is for [`Cores::reserve`], and `clock` for deadlines.
    pub fn new(accelerator: Accelerator, random: Random, memory: Budget, clock: Option<Rc<dyn Clock>>) -> Cores {
        let none = || Cell::new(accelerator.no_work());
        Cores(Rc::new(Operation {
            paused_at: none(),
            others: none(),
            setup: none(),
            accelerator,
            random,
            clock,
            memory,
            free_bytes: FREE_BYTES.into(),
            shares: RefCell::default(),
            claim: None.into(),
            timeline: OnceCell::new(),
            constant_time: None.into(),
        }))
    }

    /// For an operation with no appliance around it. Its random numbers follow from `seed`.
    pub fn alone(accelerator: &Accelerator, seed: &[u8]) -> Cores {
        Cores::new(accelerator.clone(), Random::new(seed), Budget::new(usize::MAX), None)
    }

    pub fn accelerator(&self) -> &Accelerator {
        &self.0.accelerator
    }

    pub fn geometry(&self) -> Geometry {
        self.0.accelerator.geometry()
    }

    pub fn random(&self) -> &Random {
        &self.0.random
    }

    pub fn job<'m, M: Microcode>(&self, microcode: &'m M) -> Result<Job<'m, M>, Error> {
        Job::open(&self.0.accelerator, microcode)
    }

    /// The job as it was when it was [recorded](Job::record).
    pub fn replay(&self, recording: &Recording) -> Result<Job<'static>, Error> {
        Job::reopen(&self.0.accelerator, recording)
    }

    /// Claims heap until the operation ends. It must precede any allocation that grows with the request,
    /// as the firmware cannot survive running out.
    pub fn reserve(&self, bytes: usize) -> Result<(), Error> {
        let free = self.0.free_bytes.replace(self.0.free_bytes.get().saturating_sub(bytes));
        if bytes > free {
            let share = self.0.memory.take(bytes - free);
            self.0.shares.borrow_mut().push(share.ok_or_else(|| Error::busy("no memory is free for the request"))?);
        }
        Ok(())
    }

    /// Gives back all that has been reserved.
    pub fn release(&self) {
        self.0.shares.take();
        self.0.free_bytes.set(FREE_BYTES);
    }

    /// Makes the reply depend on this use of the request's key being allowed.
    pub fn claim(&self, claim: Claim) {
        self.0.claim.set(Some(claim));
    }

    pub fn claimed(&self) -> Option<Claim> {
        self.0.claim.get()
    }

    /// Lets other requests run, after long work of the operation's own.
    pub async fn pause(&self) {
        self.0.accelerator.pause().await
    }

    /// Lets other requests run, if the operation has had its slice.
    pub async fn pause_if_due(&self) {
        self.0.accelerator.pause_if_due().await
    }

    /// Does work that a stored key or a loaded table would have spared, and counts it as [set-up](Self::setup).
    pub async fn set_up<T, E: From<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let own = || self.0.accelerator.counts() - self.0.others.get();
        let (before, result) = (own(), work.await?);
        self.wipe()?;
        // Finding that there is nothing to do is part of every request.
        let spent = Some(own() - before).filter(|spent| spent.fabric_cycles > 0);
        spent.inspect(|&spent| self.0.setup.update(|setup| setup + spent));
        Ok(result)
    }

    pub fn setup(&self) -> Counts {
        self.0.setup.get()
    }

    /// Notes when each later job begins.
    pub fn start_timeline(&self) -> Result<Timeline, Error> {
        let timeline = self.0.timeline.get_or_init(Timeline::new);
        self.0.accelerator.with(|device| device.timeline = Some(timeline.clone())).map(|()| timeline.clone())
    }

    /// From here on every slice is held until a deadline, which follows from its schedules alone. That hides the time
    /// of memory accesses whose addresses are secret.
    // Out of line, so that a trace of instructions shows where it starts.
    #[inline(never)]
    pub fn start_constant_time(&self) -> Result<(), Error> {
        self.0.constant_time.set(Some(ConstantTime { slice_start: self.now(), earlier: Counts::ZERO }));
        self.0.accelerator.with(|device| device.expected = Expected::default())
    }

    /// The counts that were predicted for the constant-time slices, and their deadlines together. It wipes the fabric,
    /// since that is part of both.
    pub fn prediction(&self) -> Result<(Counts, Duration), Error> {
        self.wipe()?;
        let earlier = self.0.constant_time.get().map_or(Counts::ZERO, |time| time.earlier);
        let predicted = earlier + self.0.accelerator.with(|device| device.expected.counts())?;
        Ok((predicted, deadline(predicted)))
    }

    fn wipe(&self) -> Result<(), Error> {
        self.0.accelerator.with(|device| device.wipe())?
    }

    fn now(&self) -> Duration {
        self.0.clock.as_ref().map_or(Duration::ZERO, |clock| clock.now(self.0.accelerator.counts()))
    }

    /// Runs one slice of the operation, and wipes the fabric. In constant time, nothing else may happen until the
    /// hold has passed.
    pub fn advance<T>(&self, operation: Pin<&mut dyn Future<Output = T>>) -> Result<(Poll<T>, Option<Hold>), Error> {
        let Operation { accelerator, paused_at, others, timeline, constant_time, .. } = &*self.0;
        let meanwhile = accelerator.counts() - paused_at.get();
        others.update(|others| others + meanwhile);
        timeline.get().inspect(|timeline| timeline.skip(meanwhile));
        accelerator
            .with(|device| (device.expected, device.timeline) = (Expected::default(), timeline.get().cloned()))?;
        constant_time.update(|time| time.map(|time| ConstantTime { slice_start: self.now(), ..time }));

        let poll = operation.poll(&mut Context::from_waker(Waker::noop()));

        self.wipe()?;
        let predicted = accelerator.with(|device| (device.timeline.take(), device.expected.counts()).1)?;
        constant_time.update(|time| time.map(|time| ConstantTime { earlier: time.earlier + predicted, ..time }));
        paused_at.set(accelerator.counts());
        Ok((poll, constant_time.get().map(|time| Hold { start: time.slice_start, period: deadline(predicted) })))
    }

    /// Runs every slice of the operation, with no wait for any deadline.
    pub fn block_on<T, E: From<Error>>(&self, operation: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let mut operation = pin!(operation);
        loop {
            if let (Poll::Ready(result), _) = self.advance(operation.as_mut())? {
                return result;
            }
        }
    }
}
