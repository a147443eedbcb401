//! The one fabric that all operations share.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::RefCell;
use core::future::poll_fn;
use core::mem;
use core::task::Poll;

use scotopic_protocol::Counts;

use crate::Error;
use crate::device::Device;
use crate::fabric::{Fabric, Geometry};

/// A fabric, and what schemes keep beside it between requests. Clones share both.
#[derive(Clone)]
pub struct Accelerator(Rc<Shared>);

struct Shared {
    /// An open job has it.
    device: RefCell<Option<Box<Device>>>,
    geometry: Geometry,
    engine: &'static str,
    no_work: Counts,
    states: RefCell<Vec<Rc<dyn Any>>>,
}

fn in_use() -> Error {
    Error::fault("a job is still open")
}

impl Accelerator {
    pub fn new(fabric: impl Fabric) -> Accelerator {
        let no_work = Counts { firmware_instructions: fabric.instructions().and(Some(0)), ..Counts::ZERO };
        let (geometry, engine, states) = (fabric.geometry(), fabric.engine(), RefCell::default());
        let device = Some(Box::new(Device::new(Box::new(fabric)))).into();
        Accelerator(Rc::new(Shared { device, geometry, engine, no_work, states }))
    }

    pub fn geometry(&self) -> Geometry {
        self.0.geometry
    }

    /// The engine's name in statistics.
    pub fn engine(&self) -> &'static str {
        self.0.engine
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
        self.0.device.take().ok_or_else(in_use)
    }

    pub(crate) fn take_back(&self, device: Box<Device>) {
        self.0.device.replace(Some(device));
    }

    /// Ends the slice. An operation waits for nothing else, so it needs no waker.
    pub(crate) async fn pause(&self) {
        let mut paused = false;
        poll_fn(|_| if mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }).await
    }

    pub(crate) async fn pause_if_due(&self) {
        if self.with(|device| device.expected.fills_a_slice()) == Ok(true) {
            self.pause().await;
        }
    }
}
