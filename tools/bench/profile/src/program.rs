//! A copy of one core's program memory, in which a run can be followed.

use std::collections::BTreeMap;

use scotopic_isa::{CALL_DEPTH, Call, Clock, Event, Instruction, PROGRAM_INSTRUCTIONS, Profile, Trace, Width};

use crate::symbols::{self, Symbols};

/// Calls and cycles, by a routine's name.
pub type Costs = BTreeMap<&'static str, (u64, Profile)>;

#[derive(Clone)]
pub struct Program {
    instructions: Vec<Option<Instruction>>,
    symbols: Option<&'static Symbols>,
}

impl Default for Program {
    fn default() -> Self {
        Program { instructions: vec![None; PROGRAM_INSTRUCTIONS], symbols: None }
    }
}

impl Program {
    /// A pack or a library is loaded at row zero, and the firmware's lists behind it.
    pub fn load(&mut self, row: usize, encoded: &[u64]) {
        for (slot, &bits) in self.instructions[2 * row..].iter_mut().zip(encoded) {
            *slot = Instruction::decode(bits);
        }
        if row == 0 {
            self.symbols = symbols::find(encoded);
        }
    }

    fn symbol(&self, address: usize) -> Option<&'static str> {
        self.symbols?.get(&address).map(String::as_str)
    }

    /// What a run starts: a kernel, or a list, which is named after its first call.
    pub fn name(&self, call: Call) -> String {
        let of_list = || {
            let mut list = self.instructions[call.target.into()..].iter().map_while(|&instruction| instruction);
            let Instruction::Call(first) = list.find(|it| !matches!(it, Instruction::Index(_)))? else { return None };
            // A chain adds and subtracts, and may start with either.
            let name = self.symbol(first.target.into())?.trim_end_matches("_conjugate").replace("subtract", "add");
            Some(format!("list: {name}"))
        };
        self.symbol(call.target.into()).map(String::from).or_else(of_list).unwrap_or_else(|| "list".into())
    }

    /// Charges each cycle of a run to the innermost routine that has a name.
    pub fn follow(&self, call: Call, width: Width, blocks: &mut Costs) {
        let (mut trace, mut clock) = (Trace::new(&self.instructions, call), Clock::new(width));
        let (mut routines, mut last, mut follows_control) = (["list"; CALL_DEPTH + 1], "list", true);
        let mut depth = 0;
        loop {
            let entered = if follows_control { self.symbol(trace.pc()) } else { None };
            if trace.depth() > depth {
                routines[trace.depth()] = routines[depth];
            }
            depth = trace.depth();
            let Some(Ok(event)) = trace.next() else { break };
            if let Some(name) = entered {
                routines[depth] = name;
                blocks.entry(name).or_default().0 += 1;
            }
            let cost = clock.advance(&event);
            follows_control = event == Event::Control;
            if !follows_control {
                last = routines[depth];
                blocks.entry(last).or_default().1 += cost;
            }
        }
        blocks.entry(last).or_default().1 += clock.drain();
    }
}
