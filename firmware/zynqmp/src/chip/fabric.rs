//! The fabric: its registers, its interrupt and its DMA window.

use core::ops::Range;
use core::time::Duration;

use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_isa::boards::MEGAHERTZ_RANGE;
use scotopic_isa::boards::zynqmp::WINDOW;
use scotopic_isa::fabric::ID;
use scotopic_isa::{Beat, Status, Width};

use super::{cache, interrupts, pmu, reset, timer};
use crate::meter;

const WINDOW_BEATS: usize = (WINDOW.end - WINDOW.start) / size_of::<Beat>();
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

pub struct Driver {
    registers: scotopic_pac::Fabric,
    geometry: Geometry,
    window: *mut Beat,
    /// The uptime by which the job that was started must have ended.
    watchdog_nanos: u64,
}

impl Driver {
    /// # Safety
    ///
    /// Call it only once: it takes the registers and the window.
    pub unsafe fn new() -> Result<Self, Error> {
        if !reset::PIN.is_driven_high() {
            return Err(Error::Isolated);
        }
        // SAFETY: The caller's promise carries over.
        let registers = unsafe { scotopic_pac::Fabric::steal() };
        let id = registers.id().read().bits();
        if id != ID {
            return Err(Error::Id(id));
        }
        let megahertz = registers.megahertz().read().bits();
        if !MEGAHERTZ_RANGE.contains(&megahertz) {
            return Err(Error::Clock(megahertz));
        }
        let size = registers.geometry().read();
        let bits = size.width().bits();
        let geometry = Geometry {
            width: Width::from_bits(bits.into()).ok_or(Error::Width(bits))?,
            cores: size.cores().bits().into(),
            global_words: registers.global_words().read().bits() as usize,
            megahertz,
            window_beats: WINDOW_BEATS,
        };
        let cores = Self {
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
        registers.window_base_high().write(|w| w.value().set((WINDOW.start >> 32) as u8));
        registers.window_beats().write(|w| w.value().set(WINDOW_BEATS as u32));
        registers.interrupt_enable().write(|w| w.enable().set_bit());
    }

    fn beats(&mut self, range: Range<usize>) -> &mut [Beat] {
        assert!(range.start <= range.end && range.end <= WINDOW_BEATS);
        // SAFETY: The window is mapped DDR, any bits make a beat, and a running job names none of these.
        unsafe { core::slice::from_raw_parts_mut(self.window.add(range.start), range.len()) }
    }
}

fn lines(beats: &Range<usize>) -> u64 {
    const LINE_BEATS: usize = cache::LINE / size_of::<Beat>();
    (beats.end.div_ceil(LINE_BEATS) - beats.start / LINE_BEATS) as u64
}

impl Fabric for Driver {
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
            cache::take(&beats[..1]);
            cache::take(&beats[last..]);
            meter::charge_lines(2);
        }
        beats
    }

    fn flush(&mut self, range: Range<usize>) {
        meter::charge_lines(lines(&range));
        cache::give(self.beats(range));
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        meter::charge_lines(lines(&range));
        let beats = self.beats(range);
        cache::take(beats);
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
        self.watchdog_nanos = timer::uptime_nanos() + patience;
    }

    fn is_busy(&self) -> bool {
        timer::uptime_nanos() < self.watchdog_nanos && !interrupts::is_raised(interrupts::FABRIC)
    }

    fn run(&mut self, _: Range<usize>, _: u32) -> Completion {
        let registers = &self.registers;
        timer::set_alarm_at(self.watchdog_nanos);
        loop {
            interrupts::sleep(&[interrupts::FABRIC, interrupts::TIMER]);
            // The interrupt comes first, because reading a fabric that has lost its clock would hang the bus.
            if interrupts::is_raised(interrupts::FABRIC) && registers.queue().read().completed().bit() {
                break;
            }
            if timer::alarm_has_rung() {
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
        pmu::instructions();
        Completion { status, cycles }
    }

    fn reset(&mut self) {
        let mut pin = reset::PIN;
        let Ok(()) = reset::pulse(&mut pin, &mut timer::Delay);
        self.configure();
    }

    fn instructions(&self) -> Option<u64> {
        Some(pmu::instructions())
    }

    fn probed(&mut self, probes: u64) {
        meter::charge_probes(probes);
    }
}
