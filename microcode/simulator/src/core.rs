//! One core: its memories, and a run from a call to the last return.

use scotopic_isa::{
    Arithmetic, Call, Clock, DATA_WORDS, Event, Instruction, LANE_BITS, MODULUS_ROWS, Operation, PROGRAM_INSTRUCTIONS,
    Profile, Status, Trace, Width, with_limbs,
};

use crate::datapath::Datapath;

#[derive(Clone)]
pub struct Core {
    width: Width,
    pub data: Vec<u64>,
    pub modulus: Vec<u64>,
    /// Decoded when loaded.
    pub program: Vec<Option<Instruction>>,
}

/// The cycles of a run in which its core writes a result, a bit for each.
#[derive(Clone, Default)]
pub struct Writes(Vec<u64>);

impl Writes {
    #[inline]
    fn insert(&mut self, cycle: u64) {
        let limb = cycle as usize / 64;
        if limb >= self.0.len() {
            self.0.resize(limb + 1, 0);
        }
        self.0[limb] |= 1 << (cycle % 64);
    }

    pub fn contains(&self, cycle: u64) -> bool {
        self.0.get(cycle as usize / 64).is_some_and(|limb| limb >> (cycle % 64) & 1 == 1)
    }
}

impl Core {
    pub fn new(width: Width) -> Core {
        let [data, modulus] = [DATA_WORDS, MODULUS_ROWS].map(|words| vec![0; words * width.limbs()]);
        Core { width, data, modulus, program: vec![None; PROGRAM_INSTRUCTIONS] }
    }

    /// Runs `call` for at most `cycle_limit` cycles.
    pub fn run(&mut self, call: Call, cycle_limit: u64, writes: &mut Writes) -> (Status, Profile) {
        with_limbs!(self.width, L => self.run_on(Datapath::<L, { L + 1 }, { 2 * L + 1 }>::new(&self.modulus), call, cycle_limit, writes))
    }

    fn run_on<const L: usize, const E: usize, const D: usize>(
        &mut self,
        mut datapath: Datapath<L, E, D>,
        call: Call,
        cycle_limit: u64,
        writes: &mut Writes,
    ) -> (Status, Profile) {
        let (mut clock, data) = (Clock::new(self.width), self.data.as_chunks_mut::<L>().0);
        let mut offset = 0;
        for event in Trace::new(&self.program, call) {
            let event = match event {
                Ok(_) if clock.cycles() > cycle_limit => return (Status::Timeout, clock.profile()),
                Ok(event) => event,
                Err(status) => return (status, clock.profile()),
            };
            clock.advance(&event);
            if let Event::Arithmetic(unmoved) | Event::Indexed(unmoved, _) = event
                && unmoved.writes()
            {
                writes.insert(clock.written(unmoved.dst));
            }
            let arithmetic = match event {
                Event::Arithmetic(arithmetic) => arithmetic,
                Event::Indexed(Arithmetic { operation, dst, a, b }, moves) => {
                    let moved = |address: usize, moves: bool| (address + usize::from(moves) * offset) % DATA_WORDS;
                    Arithmetic { operation, dst: moved(dst, moves[0]), a: moved(a, moves[1]), b: moved(b, moves[2]) }
                }
                Event::Index { a, lane } => {
                    let bit = usize::from(lane) * LANE_BITS;
                    offset = (data[a][bit / 64] >> (bit % 64)) as usize % DATA_WORDS;
                    continue;
                }
                Event::Control => continue,
            };
            let (a, b) = (&data[arithmetic.a], &data[arithmetic.b]);
            let result = match arithmetic.operation {
                Operation::Mac { scale, finish } => datapath.mac(a, b, scale, finish),
                Operation::Add => Some(datapath.add(a, b)),
                Operation::Sub => Some(datapath.subtract(a, b)),
            };
            if let Some(word) = result {
                data[arithmetic.dst] = word;
            }
        }
        (Status::Done, clock.profile())
    }
}
