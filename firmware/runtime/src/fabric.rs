//! The fabric: its registers, its interrupt and its DMA window.

use core::marker::PhantomData;
use core::ops::Range;
use core::time::Duration;

use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_isa::fabric::ID;
use scotopic_isa::{Beat, Status, Width};

use crate::own::{CHIP, WINDOW};
use crate::{Machine, clock};

const WINDOW_BEATS: usize = CHIP.window_beats();
/// The watchdog lets a job have its cycle limit, and this much more.
const WATCHDOG_SLACK: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the first-stage loader has not released the fabric: the boot image has no bitstream")]
    Isolated,
    #[error("the fabric's ID is {0:#010x}, not {ID:#010x}: the bitstream is of another design or version")]
    Id(u32),
    #[error("the fabric's words have {0} bits, for which this firmware has no microcode")]
    Width(u16),
    #[error("the fabric says that its clock has {0} MHz: its input `megahertz` is not tied to the rate")]
    Clock(u32),
}

pub struct Driver<M> {
    machine: PhantomData<M>,
    registers: &'static scotopic_pac::fabric::RegisterBlock,
    geometry: Geometry,
    window: *mut Beat,
    /// The uptime by which the job that was started must have ended.
    watchdog_nanos: u64,
}

impl<M: Machine> Driver<M> {
    /// # Safety
    ///
    /// Call it only once: it takes the registers and the window.
    pub unsafe fn new() -> Result<Self, Error> {
        if !M::has_released_fabric() {
            return Err(Error::Isolated);
        }
        // SAFETY: The caller's promise carries over.
        let registers: &scotopic_pac::fabric::RegisterBlock =
            unsafe { &*core::ptr::with_exposed_provenance(CHIP.registers) };
        let id = registers.id().read().bits();
        if id != ID {
            return Err(Error::Id(id));
        }
        let megahertz = registers.megahertz().read().bits();
        if !CHIP.megahertz_range.contains(&megahertz) {
            return Err(Error::Clock(megahertz));
        }
        let size = registers.geometry().read();
        let bits = size.width().bits();
        let geometry = Geometry {
            chip: CHIP,
            width: Width::from_bits(bits.into()).ok_or(Error::Width(bits))?,
            cores: size.cores().bits().into(),
            global_words: registers.global_words().read().bits() as usize,
            megahertz,
            window_beats: WINDOW_BEATS,
        };
        let cores = Self {
            machine: PhantomData,
            registers,
            geometry,
            window: core::ptr::with_exposed_provenance_mut(WINDOW.start),
            watchdog_nanos: 0,
        };
        cores.configure();
        Ok(cores)
    }

    fn configure(&self) {
        let registers = &self.registers;
        registers.window_base_low().write(|w| w.value().set(WINDOW.start as u32));
        registers.window_base_high().write(|w| w.value().set((WINDOW.start as u64 >> 32) as u8));
        registers.window_beats().write(|w| w.value().set(WINDOW_BEATS as u32));
        registers.interrupt_enable().write(|w| w.enable().set_bit());
    }

    fn beats(&mut self, range: Range<usize>) -> &mut [Beat] {
        assert!(range.start <= range.end && range.end <= WINDOW_BEATS);
        // SAFETY: The window is mapped DDR, any bits make a beat, and a running job names none of these.
        unsafe { core::slice::from_raw_parts_mut(self.window.add(range.start), range.len()) }
    }
}

/// What it takes to clean or invalidate these beats.
fn line_nanos(beats: &Range<usize>) -> u64 {
    const LINE_BEATS: usize = 64 / size_of::<Beat>();
    (beats.end.div_ceil(LINE_BEATS) - beats.start / LINE_BEATS) as u64 * CHIP.line_nanos
}

impl<M: Machine> Fabric for Driver<M> {
    fn engine(&self) -> &'static str {
        "rtl"
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn window(&mut self, range: Range<usize>) -> &mut [Beat] {
        let beats = self.beats(range);
        // The lines at the two ends may also hold a job's output. A stale copy of one would be
        // written back over it.
        if let Some(last) = beats.len().checked_sub(1) {
            M::take(&beats[..1]);
            M::take(&beats[last..]);
            M::charge(2 * CHIP.line_nanos);
        }
        beats
    }

    fn flush(&mut self, range: Range<usize>) {
        M::charge(line_nanos(&range));
        M::give(self.beats(range));
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        M::charge(line_nanos(&range));
        let beats = self.beats(range);
        M::take(beats);
        beats
    }

    fn start(&mut self, commands: Range<usize>, cycle_limit: u32) {
        let registers = &self.registers;
        registers.job_first().write(|w| w.value().set(commands.start as u32));
        registers.job_commands().write(|w| w.value().set(commands.len() as u32));
        registers.job_cycle_limit().write(|w| w.value().set(cycle_limit));
        // Each `flush` ended with a barrier, so DDR already holds the job.
        registers.job_submit().write(|w| w.submit().set_bit());
        let patience =
            WATCHDOG_SLACK.as_nanos() as u64 + u64::from(cycle_limit) * 1000 / u64::from(self.geometry.megahertz);
        self.watchdog_nanos = M::uptime_nanos() + patience;
    }

    fn is_busy(&self) -> bool {
        M::uptime_nanos() < self.watchdog_nanos && !M::PERIPHERALS.gic.is_raised(CHIP.interrupt)
    }

    fn run(&mut self, _: Range<usize>, _: u32) -> Completion {
        let registers = &self.registers;
        M::set_alarm_at(self.watchdog_nanos);
        loop {
            clock::sleep::<M>(&[CHIP.interrupt, M::PERIPHERALS.timer_interrupt]);
            // The interrupt comes first, because reading a fabric that has lost its clock would hang the bus.
            if M::PERIPHERALS.gic.is_raised(CHIP.interrupt) && registers.queue().read().completed().bit() {
                break;
            }
            if M::alarm_has_rung() {
                defmt::error!("the fabric has stopped answering");
                return Completion { status: Status::Timeout, cycles: 0 };
            }
        }
        let status = Status::from_code(registers.completion_status().read().bits().into()).unwrap_or(Status::BusError);
        let cycles = registers.completion_cycles().read().bits().into();
        if status != Status::Done {
            let command = registers.completion_command().read().bits();
            defmt::error!("a job ended with {=str} at command {}", status.name(), command);
        }
        registers.completion_pop().write(|w| w.pop().set_bit());
        // The counter must be read before it wraps, however many jobs a request has.
        M::instructions();
        Completion { status, cycles }
    }

    fn reset(&mut self) {
        M::reset_fabric();
        self.configure();
    }

    fn instructions(&self) -> Option<u64> {
        Some(M::instructions())
    }

    fn probed(&mut self, probes: u64) {
        M::charge(probes * CHIP.probe_nanos);
    }
}
