//! The appliance in this process, over the instruction-set simulator. It shows what the HTTP API
//! does not: multiplier slots and memory.

use std::ops::Range;

use anyhow::Result;
use scotopic_bench::inputs::Decryptions;
use scotopic_bench::{Device, Local};
use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_isa::{Beat, Config};
use scotopic_quadratic::FunctionKey;
use scotopic_simulated::{Simulated, Tap, Tapped};

/// Bytes that the firmware needs, beside the table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The loaded keys.
    pub keys: usize,
    /// The ciphertext, and the most heap that decrypting it held at once.
    pub heap: usize,
    /// The part of the DMA window that decrypting it used.
    pub window: usize,
}

impl Memory {
    pub fn total(&self) -> usize {
        self.keys + self.heap + self.window
    }
}

/// Remembers how far into the window the firmware went, from either end.
#[derive(Default)]
pub struct Watched {
    beats: [usize; 2],
}

impl Watched {
    fn note(&mut self, fabric: &Simulated, range: &Range<usize>) {
        let depths = [range.end, fabric.geometry().window_beats - range.start];
        let end = usize::from(depths[1] < depths[0]);
        self.beats[end] = self.beats[end].max(depths[end]);
    }
}

impl Tap for Watched {
    fn window<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a mut [Beat] {
        self.note(fabric, &range);
        fabric.window(range)
    }

    fn read<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a [Beat] {
        self.note(fabric, &range);
        fabric.read(range)
    }

    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        // What the simulator allocates is not the firmware's.
        let mut completion = None;
        allocation_counter::opt_out(|| completion = Some(fabric.run(commands, cycle_limit)));
        completion.expect("the closure ran")
    }
}

pub type Simulator = Local<Tapped<Watched>>;

pub fn start(config: Config) -> Result<Simulator> {
    Local::new(Tapped::new(config), scotopic_packs::BUILT_IN, |watched| watched.fabric.machine().multiplier_slots())
}

/// For the first ciphertext.
pub fn memory(simulator: &mut Simulator, inputs: &Decryptions) -> Result<Memory> {
    let (ciphertext, _) = &inputs.cases[0];
    simulator.load_keys(&inputs.set, inputs.output)?;
    simulator.fabric(|watched| watched.beats = [0; 2]);
    let mut outcome = Ok(());
    let heap = allocation_counter::measure(|| outcome = simulator.decrypt(ciphertext).map(drop));
    outcome.map(|()| Memory {
        keys: simulator.keys().iter().map(FunctionKey::bytes).sum(),
        heap: ciphertext.as_bytes().len() + heap.bytes_max as usize,
        window: simulator.fabric(|watched| watched.beats[0] + watched.beats[1]) * size_of::<Beat>(),
    })
}
