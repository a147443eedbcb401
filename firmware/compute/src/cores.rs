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
use crate::{Accelerator, Claim, Deadline, Error, Inflow, Job, Pace, Recording, Timeline};

/// Every operation may hold this much, so that large ones cannot shut a small one out.
const FREE_BYTES: usize = 512 << 10;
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
    is_constant_time: Cell<bool>,
    /// The accelerator's totals when the last slice ended, and the part of them that is not this operation's.
    paused_at: Cell<Counts>,
    others: Cell<Counts>,
    setup: Cell<Counts>,
    timeline: OnceCell<Timeline>,
    held: Cell<Option<Held>>,
    /// Whether its job is parked.
    holds_fabric: Cell<bool>,
}

/// Of an operation that has started its deadline.
#[derive(Clone, Copy)]
struct Held {
    slice_start: Duration,
    /// Its counts at that start.
    before: Counts,
    /// The slices that have ended.
    earlier: Deadline,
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
            is_constant_time: false.into(),
            timeline: OnceCell::new(),
            held: None.into(),
            holds_fabric: false.into(),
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
            let (memory, shares) = (&self.0.memory, &mut *self.0.shares.borrow_mut());
            let whole = || shares.iter().map(Share::amount).fold(bytes - free, usize::saturating_add);
            let share = memory.take(bytes - free).ok_or_else(|| memory.refusal("request", whole()))?;
            shares.push(share);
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

    /// Has the reply say that the operation's time depends on no secret.
    pub fn declare_constant_time(&self) {
        self.0.is_constant_time.set(true);
    }

    pub fn is_constant_time(&self) -> bool {
        self.0.is_constant_time.get()
    }

    /// Lets other requests run, after long work of the operation's own.
    pub async fn pause(&self) {
        self.0.accelerator.pause().await
    }

    /// Lets other requests run, if the operation has had its slice.
    pub async fn pause_if_due(&self) {
        self.0.accelerator.pause_if_due().await
    }

    /// As [`Job::pace`], between jobs.
    pub async fn pace(&self, pace: &mut Pace) {
        if self.0.accelerator.with(|device| device.lacks_room(*pace)) == Ok(true) {
            self.pause().await;
        }
        *pace = self.0.accelerator.with(|device| device.pace()).unwrap_or_default();
    }

    /// Counts the processor's own work toward the slice, and pauses if that fills it. No job may be open.
    pub async fn worked(&self, instructions: u64) {
        _ = self.0.accelerator.with(|device| device.expected.instructions += instructions);
        self.pause_if_due().await
    }

    /// Lets other requests run until the body is whole.
    pub async fn receive(&self, body: &Inflow) {
        while !body.is_whole() {
            self.pause().await;
        }
    }

    /// Whether the operation is within a slice.
    pub fn holds_fabric(&self) -> bool {
        self.0.holds_fabric.get()
    }

    fn own_counts(&self) -> Counts {
        self.0.accelerator.counts() - self.0.others.get()
    }

    /// Does work that a stored key or a loaded table would have spared, and counts it as [set-up](Self::setup).
    pub async fn set_up<T, E: From<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        self.wipe()?;
        let (before, result) = (self.own_counts(), work.await?);
        self.wipe()?;
        // Finding that there is nothing to do is part of every request.
        let spent = Some(self.own_counts() - before).filter(|spent| spent.fabric_cycles > 0);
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

    /// From here on every slice is held until a deadline, which follows from its schedules alone, and the appliance
    /// does nothing else until then. That hides the time of memory accesses whose addresses are secret.
    pub fn start_deadline(&self, job: &mut Job<impl Microcode>) {
        if self.0.held.get().is_none() {
            let device = job.memory.device();
            device.expected.restart();
            device.has_deadline = true;
            let (totals, earlier) = (device.counts(), Deadline::NONE);
            self.0.held.set(Some(Held {
                slice_start: self.time_at(totals),
                before: totals - self.0.others.get(),
                earlier,
            }));
        }
    }

    /// Ends the slice, and lets later ones run with no deadline. No job may be open.
    pub async fn end_deadline(&self) -> Result<(), Error> {
        self.pause().await;
        self.0.held.set(None);
        self.0.accelerator.with(|device| device.has_deadline = false)
    }

    /// The work of all those slices together. It wipes the fabric, since that is part of it.
    pub fn deadline(&self) -> Result<Deadline, Error> {
        self.wipe()?;
        let Some(Held { before, earlier, .. }) = self.0.held.get() else { return Ok(Deadline::NONE) };
        Ok(Deadline { counted: self.own_counts() - before, ..self.with_slice(earlier)? })
    }

    fn with_slice(&self, Deadline { predicted, counted, lines, .. }: Deadline) -> Result<Deadline, Error> {
        self.0.accelerator.with(|device| Deadline {
            predicted: predicted + device.expected.counts(self.geometry().chip),
            counted,
            lines: lines + device.expected.lines,
            megahertz: self.geometry().megahertz,
            chip: self.geometry().chip,
        })
    }

    fn wipe(&self) -> Result<(), Error> {
        self.0.accelerator.with(|device| device.wipe())?
    }

    fn time_at(&self, totals: Counts) -> Duration {
        self.0.clock.as_ref().map_or(Duration::ZERO, |clock| clock.now(totals))
    }

    /// Runs the operation until it [holds the fabric](Self::holds_fabric) and waits, or else to the end of its slice,
    /// and then wipes the fabric. Nothing else may happen until a hold has passed.
    pub fn advance<T>(&self, operation: Pin<&mut dyn Future<Output = T>>) -> Result<(Poll<T>, Option<Hold>), Error> {
        let Operation { accelerator, paused_at, others, timeline, held, holds_fabric, .. } = &*self.0;
        let totals = accelerator.counts();
        let meanwhile = totals - paused_at.get();
        others.update(|others| others + meanwhile);
        timeline.get().inspect(|timeline| timeline.skip(meanwhile));
        if !holds_fabric.get() {
            held.update(|held| held.map(|held| Held { slice_start: self.time_at(totals), ..held }));
            accelerator.with(|device| {
                (device.expected, device.timeline) = (Expected::default(), timeline.get().cloned());
                device.has_deadline = held.get().is_some();
            })?;
        }
        let poll = operation.poll(&mut Context::from_waker(Waker::noop()));
        holds_fabric.set(accelerator.is_held());
        let hold = if holds_fabric.get() { None } else { self.end_slice()? };
        paused_at.set(accelerator.counts());
        Ok((poll, hold))
    }

    fn end_slice(&self) -> Result<Option<Hold>, Error> {
        self.0.accelerator.end_slice()?;
        self.0.accelerator.with(|device| device.timeline = None)?;
        let Some(held) = self.0.held.get() else { return Ok(None) };
        self.0.held.set(Some(Held { earlier: self.with_slice(held.earlier)?, ..held }));
        Ok(Some(Hold { start: held.slice_start, period: self.with_slice(Deadline::NONE)?.period() }))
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
