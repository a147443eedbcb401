//! One core: its memories, and a run from a call to the last return.

use scotopic_isa::{
    Call, Clock, DATA_WORDS, Event, Instruction, Operation, PROGRAM_INSTRUCTIONS, Profile, Status, Trace, Word,
};

use crate::datapath::Datapath;

#[derive(Clone)]
pub struct Core {
    pub data: Box<[Word; DATA_WORDS]>,
    /// Decoded when loaded.
    pub program: Vec<Option<Instruction>>,
    pub datapath: Datapath,
}

impl Default for Core {
    fn default() -> Self {
        Core {
            data: Box::new([Word::default(); DATA_WORDS]),
            program: vec![None; PROGRAM_INSTRUCTIONS],
            datapath: Datapath::default(),
        }
    }
}

impl Core {
    /// Runs `call` for at most `cycle_limit` cycles.
    pub fn run(&mut self, call: Call, cycle_limit: u64) -> (Status, Profile) {
        let mut clock = Clock::default();
        self.datapath.clear_accumulator();
        for event in Trace::new(&self.program, call) {
            let event = match event {
                Ok(_) if clock.cycles() > cycle_limit => return (Status::Timeout, clock.profile()),
                Ok(event) => event,
                Err(status) => return (status, clock.profile()),
            };
            clock.advance(&event);
            let Event::Arithmetic(arithmetic) = event else { continue };
            let (a, b) = (&self.data[arithmetic.a], &self.data[arithmetic.b]);
            let result = match arithmetic.operation {
                Operation::Mac { scale, finish } => self.datapath.mac(a, b, scale, finish),
                Operation::Add => Some(self.datapath.add(a, b)),
                Operation::Sub => Some(self.datapath.subtract(a, b)),
            };
            if let Some(word) = result {
                self.data[arithmetic.dst] = word;
            }
        }
        (Status::Done, clock.profile())
    }
}
