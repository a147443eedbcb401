//! A team's commands, in turns that a pass merges with those of other teams.

use alloc::vec::Vec;

use scotopic_isa::Beat;

/// So many cycles of waiting weigh as much as one of copying.
const PATIENCE: u64 = 4;

/// Commands that no other team's come between.
#[derive(Clone, Copy)]
pub struct Turn {
    pub end: usize,
    /// The cycles for which it holds the sequencer, and those for which the team then computes.
    pub transfers: u64,
    pub computing: u64,
    /// The transfers from its start until the team next computes.
    pub delay: u64,
}

/// The commands of one team.
#[derive(Default)]
pub struct Queue {
    pub commands: Vec<Beat>,
    pub turns: Vec<Turn>,
    /// Of the turn that is being written.
    pub transfers: u64,
    /// The context that each core holds.
    pub contexts: Vec<Option<usize>>,
    /// The turns that have been merged, and when they leave the team idle.
    pub taken: usize,
    pub idle: u64,
}

impl Queue {
    pub fn end_turn(&mut self, computing: u64) {
        let transfers = core::mem::take(&mut self.transfers);
        self.turns.iter_mut().rev().take_while(|turn| turn.computing == 0).for_each(|turn| turn.delay += transfers);
        self.turns.push(Turn { end: self.commands.len(), transfers, computing, delay: transfers });
    }

    pub fn is_waiting(&self) -> bool {
        self.taken < self.turns.len()
    }

    /// Of the idle teams, the one goes first that will be computing soonest. Its wait so far counts too, or one team
    /// could fall behind and end the pass alone.
    pub fn rank(&self, now: u64) -> (u64, u64) {
        (self.idle.max(now), self.turns[self.taken].delay + self.idle / PATIENCE)
    }
}
