//! How long work is held, whose time can depend on a secret.

use core::time::Duration;

use scotopic_isa::boards::{Chip, DEFAULT_CHIP};
use scotopic_protocol::Counts;

/// A deadline, as a multiple of the predicted work.
const MARGIN: f64 = 1.5;

/// The work since an operation [started its deadline](crate::Cores::start_deadline). All of this is public.
#[derive(Clone, Copy)]
pub struct Deadline {
    /// From the schedules alone.
    pub predicted: Counts,
    pub counted: Counts,
    /// Cache lines of the DMA window that were cleaned or invalidated.
    pub lines: u64,
    /// Of this fabric's clock.
    pub megahertz: u32,
    pub chip: &'static Chip,
}

impl Deadline {
    pub(crate) const NONE: Deadline = Deadline {
        predicted: Counts::ZERO,
        counted: Counts::ZERO,
        lines: 0,
        megahertz: DEFAULT_CHIP.megahertz,
        chip: DEFAULT_CHIP,
    };

    /// How long the work is held.
    pub fn period(&self) -> Duration {
        self.time(self.predicted, MARGIN)
    }

    /// How much of that it used, as derived from its counts.
    pub fn used(&self) -> Duration {
        self.time(Counts { firmware_instructions: self.counted.firmware_instructions.or(Some(0)), ..self.counted }, 1.0)
    }

    fn time(&self, counts: Counts, factor: f64) -> Duration {
        let processor = Counts { fabric_cycles: 0, ..counts }.device_ms_on(self.chip).unwrap_or_default() * 1e6;
        let nanos = processor
            + (self.lines * self.chip.line_nanos + counts.fabric_cycles * 1000 / u64::from(self.megahertz)) as f64;
        Duration::from_nanos((factor * nanos) as u64)
    }
}
