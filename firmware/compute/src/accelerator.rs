//! The one fabric that all operations share.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell};
use core::future::poll_fn;
use core::mem;
use core::task::Poll;

use scotopic_protocol::{Counts, Engine};

use crate::device::Device;
use crate::fabric::{Fabric, Geometry};
use crate::{Error, Inflow};

/// A fabric, and what schemes keep beside it between requests. Clones share both.
#[derive(Clone)]
pub struct Accelerator(Rc<Shared>);

struct Shared {
    /// An open job has it, except while it is parked.
    device: RefCell<Option<Box<Device>>>,
    /// What a parked job waits for. No other may open meanwhile.
    parked: RefCell<Option<Awaited>>,
    /// Whether another request has found the fabric held by the one that holds it now.
    is_wanted: Cell<bool>,
    geometry: Geometry,
    engine: &'static str,
    no_work: Counts,
    states: RefCell<Vec<Rc<dyn Any>>>,
}

pub(crate) enum Awaited {
    Run,
    /// This many bytes of a body.
    Bytes(Rc<Inflow>, usize),
}

fn in_use() -> Error {
    Error::fault("a job is still open")
}

impl Accelerator {
    pub fn new(fabric: impl Fabric) -> Accelerator {
        let no_work = Counts { firmware_instructions: fabric.instructions().and(Some(0)), ..Counts::ZERO };
        let (geometry, engine, states) = (fabric.geometry(), fabric.engine(), RefCell::default());
        let device = Some(Box::new(Device::new(Box::new(fabric)))).into();
        let (parked, is_wanted) = Default::default();
        Accelerator(Rc::new(Shared { device, parked, is_wanted, geometry, engine, no_work, states }))
    }

    pub fn geometry(&self) -> Geometry {
        self.0.geometry
    }

    /// For statistics.
    pub fn engine(&self) -> Engine<'static> {
        Engine { name: self.0.engine, chip: self.0.geometry.chip }
    }

    /// Running totals, between jobs.
    #[inline]
    pub fn counts(&self) -> Counts {
        self.with(|device| device.counts()).unwrap_or(self.no_work())
    }

    /// It has no count of instructions where the machine keeps none.
    pub fn no_work(&self) -> Counts {
        self.0.no_work
    }

    /// How often a failed job has reset the fabric.
    pub fn resets(&self) -> u64 {
        self.with(|device| device.resets).unwrap_or_default()
    }

    /// Whether an operation is within a slice, and waits for the cores or for its request.
    pub fn is_held(&self) -> bool {
        self.0.parked.borrow().is_some()
    }

    /// Whether that operation can go on.
    pub fn holder_is_ready(&self) -> bool {
        match &*self.0.parked.borrow() {
            Some(Awaited::Run) => self.with(|device| device.fabric.is_busy()) != Ok(true),
            Some(Awaited::Bytes(body, bytes)) => body.received() >= *bytes || self.0.is_wanted.get(),
            None => true,
        }
    }

    /// Whether it is the cores that it waits for.
    pub fn awaits_run(&self) -> bool {
        matches!(*self.0.parked.borrow(), Some(Awaited::Run))
    }

    /// Has that operation give the fabric up, rather than wait for its client.
    pub fn ask_for_turn(&self) {
        self.0.is_wanted.set(true);
    }

    /// Shows the fabric to a test or a profiler that knows its type.
    pub fn inspect<F: Fabric, T>(&self, look: impl FnOnce(&mut F) -> T) -> Option<T> {
        self.with(|device| (&mut *device.fabric as &mut dyn Any).downcast_mut().map(look)).ok()?
    }

    /// Keeps a scheme's state, such as its tables. It outlasts locking, so it must hold no secret.
    pub fn keep(&self, state: impl Any) {
        self.0.states.borrow_mut().push(Rc::new(state));
    }

    /// The state of this type that was [kept](Self::keep).
    pub fn state<T: Any>(&self) -> Result<Rc<T>, Error> {
        let found = self.0.states.borrow().iter().find_map(|state| state.clone().downcast().ok());
        found.ok_or_else(|| Error::fault("the scheme has not been started"))
    }

    #[inline]
    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Device) -> T) -> Result<T, Error> {
        self.0.device.borrow_mut().as_deref_mut().map(work).ok_or_else(in_use)
    }

    pub(crate) fn lend(&self) -> Result<Box<Device>, Error> {
        if self.is_held() { Err(in_use()) } else { self.0.device.take().ok_or_else(in_use) }
    }

    pub(crate) fn park(&self, device: Box<Device>, awaited: Awaited) {
        self.take_back(device);
        self.0.parked.replace(Some(awaited));
    }

    pub(crate) fn unpark(&self) -> Option<Box<Device>> {
        self.0.parked.take().and_then(|_| self.0.device.take())
    }

    /// Wipes the fabric for the next operation.
    pub(crate) fn end_slice(&self) -> Result<(), Error> {
        self.0.is_wanted.set(false);
        self.with(|device| device.wipe())?
    }

    pub(crate) fn take_back(&self, device: Box<Device>) {
        self.0.device.replace(Some(device));
    }

    /// Ends the slice, unless a job is parked. The server asks who is ready, so this needs no waker.
    pub(crate) async fn pause(&self) {
        let mut paused = false;
        poll_fn(|_| if mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }).await
    }

    pub(crate) async fn pause_if_due(&self) {
        if self.with(|device| device.has_filled_a_slice()) == Ok(true) {
            self.pause().await;
        }
    }
}
