//! A team's commands, in turns that a pass merges with those of other teams.

use alloc::vec::Vec;

use scotopic_isa::Beat;

/// So many cycles of waiting weigh as much as one of copying.
const PATIENCE: u64 = 16;
/// Each team yields to those before it by so many cycles, so that they fall out of step and need different things.
const STAGGER: u64 = 200;

/// What a turn needs of the mover. A load from DDR overlaps a store to it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Needs {
    #[default]
    Nothing,
    Load,
    Store,
    Both,
}

/// Commands that no other team's come between.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    pub end: usize,
    pub needs: Needs,
    /// The cycles for which it holds the mover, those of its last command, and those for which the team then computes.
    pub transfers: u64,
    pub last: u64,
    pub computing: u64,
}

/// The commands of one team.
#[derive(Default)]
pub struct Queue {
    pub commands: Vec<Beat>,
    turns: Vec<Turn>,
    /// The turn that is being written.
    pub open: Turn,
    /// The context that each core holds.
    pub contexts: Vec<Option<usize>>,
}

impl Queue {
    pub fn new(cores: usize) -> Queue {
        Queue { contexts: alloc::vec![None; cores], ..Queue::default() }
    }

    pub fn end_turn(&mut self) {
        if self.open.transfers > 0 {
            self.turns.push(Turn { end: self.commands.len(), ..core::mem::take(&mut self.open) });
        }
    }
}

/// A queue's place in the merge.
struct Head<'q> {
    commands: &'q [Beat],
    turns: &'q [Turn],
    taken: usize,
    /// When the turns that have been merged leave the team idle.
    idle: u64,
    /// The transfers until the team next computes.
    delay: u64,
    yielding: u64,
    needs: Needs,
}

impl Head<'_> {
    fn look_ahead(&mut self) {
        let waiting = self.turns.split_inclusive(|turn| turn.computing > 0).next().unwrap_or_default();
        self.delay = waiting.iter().map(|turn| turn.transfers).sum();
    }
}

/// Merges the teams' turns, by the cycles that their copies and kernels are known to take. `append` gets each turn's
/// commands, and the cycles that it adds.
pub fn merge(queues: &mut [Queue], mut append: impl FnMut(&[Beat], u64)) {
    queues.iter_mut().for_each(Queue::end_turn);
    let heads = queues.iter().zip(0..).filter_map(|(Queue { commands, turns, .. }, team)| {
        Some(Head {
            commands,
            turns,
            taken: 0,
            idle: 0,
            delay: 0,
            yielding: team * STAGGER,
            needs: turns.first()?.needs,
        })
    });
    let mut heads = Vec::from_iter(heads);
    heads.iter_mut().for_each(Head::look_ahead);
    // When a turn could start, by its needs.
    let mut free = [0; 4];
    // Of the teams that can start soonest, the one goes first that will be computing soonest. Its wait so far counts
    // too, or one team could fall behind and end the pass alone.
    let rank = |head: &Head, free: &[u64; 4]| {
        head.idle.max(free[head.needs as usize]) << 32 | (head.delay + head.yielding + head.idle / PATIENCE)
    };
    while let Some((index, head)) = heads.iter_mut().enumerate().min_by_key(|(_, head)| rank(head, &free)) {
        let (Turn { end, needs, transfers, last, computing }, [_, load, store, both]) = (head.turns[0], free);
        let done = head.idle.max(free[needs as usize]) + transfers;
        let after =
            |half: Needs, free: u64| if needs == half || needs == Needs::Both { done } else { free.max(done - last) };
        let (load, store) = (after(Needs::Load, load), after(Needs::Store, store));
        free = [done - last, load, store, load.max(store)];
        append(&head.commands[head.taken..end], load.max(store) - both);
        (head.turns, head.taken, head.idle, head.delay) =
            (&head.turns[1..], end, done + computing, head.delay - transfers);
        match head.turns.first() {
            None => drop(heads.remove(index)),
            Some(next) => {
                head.needs = next.needs;
                if computing > 0 {
                    head.look_ahead();
                }
            }
        }
    }
}
