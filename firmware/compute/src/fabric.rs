//! What the appliance needs from the machine under it.

use core::any::Any;
use core::ops::Range;

use scotopic_isa::boards::Chip;
use scotopic_isa::{Beat, Status, Width};

/// The size and the speed of the fabric, as its registers report it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// What it stands in, which has the rates and the limits of memory.
    pub chip: &'static Chip,
    pub width: Width,
    pub cores: usize,
    pub global_words: usize,
    pub megahertz: u32,
    /// The size of the DMA window in beats.
    pub window_beats: usize,
}

impl Geometry {
    /// The cycles of a word's way to DDR or from it.
    pub fn row_cycles(&self) -> u64 {
        self.chip.funnel_cycles().map_or(1, |cycles| cycles * self.width.beats() as u64)
    }
}

/// How a job ended, and the fabric cycles it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Completion {
    pub status: Status,
    pub cycles: u64,
}

/// The cores and their DMA window. Ranges count beats from the start of the window, and the
/// caller keeps them inside it.
pub trait Fabric: Any {
    /// The engine's name in statistics.
    fn engine(&self) -> &'static str;

    fn geometry(&self) -> Geometry;

    /// Part of the window, to be written and then [flushed](Self::flush).
    fn window(&mut self, range: Range<usize>) -> &mut [Beat];

    /// Makes what has been written there visible to the fabric.
    fn flush(&mut self, _range: Range<usize>) {}

    /// Part of the window as the last job left it.
    fn read(&mut self, range: Range<usize>) -> &[Beat];

    /// Lets the commands that stand in `commands` begin. Until [`run`](Self::run) has followed, the caller touches no
    /// part of the window that they name. A simulator leaves all to that.
    fn start(&mut self, _commands: Range<usize>, _cycle_limit: u32) {}

    /// Whether [`run`](Self::run) would sleep.
    fn is_busy(&self) -> bool {
        false
    }

    /// Sleeps until the job that was started with these arguments ends. A fabric that stays silent for longer than
    /// its cycle limit allows also gives [`Status::Timeout`].
    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion;

    /// Makes the fabric ready for a job after one has failed. Its memories need not change.
    fn reset(&mut self) {}

    /// Instructions that the processor has retired, where it can count them.
    fn instructions(&self) -> Option<u64>;

    /// Follows each batch of table probes, so that an emulated clock can charge for them.
    fn probed(&mut self, _probes: u64) {}
}
