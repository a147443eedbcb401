//! What TCP needs from an Ethernet controller.

use core::time::Duration;

use smoltcp::phy::Device;

pub trait Controller: Device {
    /// The most frames that can wait.
    const RECEIVE_SLOTS: usize;

    /// Lowers the interrupt, frees sent frames, and recovers from a fault or a change of link. Call it before looking
    /// for frames, so that no event is lost.
    fn attend(&mut self, now: Duration);

    /// How long [`Self::attend`] can wait if the controller does not interrupt.
    fn patience(&self, now: Duration) -> Duration;

    fn has_frame(&self) -> bool;

    fn can_transmit(&self) -> bool;
}
