//! The pass over points. A team takes a row's worth of up to four sums, and each member a slot of it.

use alloc::vec::Vec;

use scotopic_check::Microcode;
use scotopic_compute::{Error, Place};
use scotopic_isa::{Arithmetic, Call, Index, Instruction, LANES, Operand, Operation};
use scotopic_ntt_kernels::words::{POWERS, SEEDS, ZERO, slot};
use scotopic_ntt_kernels::{Kernel, MEMBERS, Pointwise, SLOT, SLOTS};

use crate::pass::Pass;
use crate::team::Team;
use crate::{Automorphism, Transform};

/// Sums that share their operands' loads. The other slots hold those.
const TOGETHER: usize = 4;
const OFFSETS: usize = SEEDS;
const OFFSET_WORDS: usize = SLOT / LANES;
/// An `index` and the move that follows it.
const MOVE_CYCLES: u64 = 4;

/// a, or a · b / R. Each is the values modulo the first prime, then those modulo the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term<T = Place> {
    pub is_negative: bool,
    pub a: T,
    pub b: Option<T>,
}

impl<T: Copy> Term<T> {
    pub fn factors(&self) -> impl Iterator<Item = T> + use<T> {
        [Some(self.a), self.b].into_iter().flatten()
    }
}

pub struct Sum<'a> {
    /// At least one.
    pub terms: Vec<Term>,
    /// Applied to the sum.
    pub automorphism: Option<&'a Automorphism>,
    pub to: Place,
}

enum Step {
    Load(Place, usize),
    /// A kernel, on these slots.
    Run(usize, [usize; 3]),
}

impl Transform {
    /// Stores each sum, modulo so many primes. None may use another.
    pub fn combine(&mut self, primes: usize, sums: &[Sum]) -> Result<(), Error> {
        let (degree, library, tables) = (self.matrix.degree(), self.library, self.tables);
        let share = |sum: &Sum| sum.automorphism.map(|own| self.job.memory.share(own.offsets.clone())).transpose();
        let offsets: Vec<_> = sums.iter().map(share).collect::<Result<_, _>>()?;
        let mut pass = Pass::new(self, MEMBERS);
        let permute = pass.list(permutation());
        for (prime, _) in tables.primes[..primes].iter().flat_map(|prime| (0..MEMBERS).map(move |own| (prime, own))) {
            pass.context(prime, &[], POWERS, &prime.powers[0][..library.width.limbs()])?;
        }
        let work = |team: &mut Team, steps: &[Step], (sums, offsets): (&[Sum], &[Option<Place>]), prime, row| {
            let own = |member: usize| row * MEMBERS + member;
            let at = |place: Place, slot: usize| place + (prime * degree + slot * SLOT);
            for step in steps {
                match *step {
                    Step::Load(from, to) => team.members().for_each(|i| team.load(i, at(from, own(i)), slot(to), SLOT)),
                    Step::Run(kernel, slots) => {
                        team.call(library.call(kernel, slots.map(slot)), library.cycles(kernel))
                    }
                }
            }
            for (index, (sum, offsets)) in sums.iter().zip(offsets).enumerate() {
                let Some((automorphism, &offsets)) = sum.automorphism.zip(offsets.as_ref()) else {
                    team.members().for_each(|i| team.store(i, slot(index), at(sum.to, own(i)), SLOT));
                    continue;
                };
                team.members().for_each(|i| team.load(i, offsets + own(i) * OFFSET_WORDS, OFFSETS, OFFSET_WORDS));
                // It has a run to itself, since the interlock does not see where an index leads.
                let bases = [slot(index), OFFSETS, slot(TOGETHER)].map(Operand::at);
                team.call(Call { target: permute, bases, count: OFFSET_WORDS as u16 }, MOVE_CYCLES * SLOT as u64);
                team.members()
                    .for_each(|i| team.store(i, slot(TOGETHER), at(sum.to, automorphism.slots[own(i)]), SLOT));
            }
        };
        for group in sums.chunks(TOGETHER).zip(offsets.chunks(TOGETHER)) {
            let steps = steps(group.0);
            for (prime, row) in (0..primes).flat_map(|prime| (0..degree / SLOT / MEMBERS).map(move |row| (prime, row)))
            {
                pass.task(prime * MEMBERS..(prime + 1) * MEMBERS, |team| work(team, &steps, group, prime, row));
            }
        }
        pass.end()
    }
}

/// Moves words from x to z, by the offsets in the word at y.
fn permutation() -> impl Iterator<Item = Instruction> {
    let moves = (0..LANES).flat_map(|lane| {
        let index = Index { a: Operand::Y, lane: lane as u8, bases: [true, false, false] };
        let copy =
            Arithmetic { operation: Operation::Add, dst: Operand::Z + lane, a: Operand::X, b: Operand::at(ZERO) };
        [Instruction::Index(index), Instruction::Arithmetic(copy)]
    });
    moves.chain([Instruction::Ret { strides: [0, 1, LANES as u16] }])
}

/// The sums take their terms in turns, negative ones first. The operand that is needed last gives up its slot.
fn steps(sums: &[Sum]) -> Vec<Step> {
    let mut turns = Vec::new();
    for (to, sum) in sums.iter().enumerate() {
        let (mut terms, negatives) = (sum.terms.clone(), sum.terms.iter().filter(|term| term.is_negative).count());
        terms.sort_by_key(|term| (!term.is_negative, term.b.is_none()));
        turns.extend(terms.into_iter().enumerate().map(|(turn, term)| (turn, to, term, turn + 1 == negatives)));
    }
    turns.sort_by_key(|&(turn, ..)| turn);
    let (mut steps, mut held) = (Vec::new(), [None; SLOTS]);
    for (now, &(turn, to, term, is_last_negative)) in turns.iter().enumerate() {
        let mut fetch = |place: Place| {
            let next_use = |&slot: &usize| {
                let uses = |(_, _, term, _): &(_, _, Term, _)| term.factors().any(|own| Some(own) == held[slot]);
                turns[now..].iter().position(uses).unwrap_or(usize::MAX)
            };
            if let Some(slot) = held.iter().position(|&own| own == Some(place)) {
                return slot;
            }
            let free = (sums.len()..SLOTS).max_by_key(next_use).unwrap_or(SLOTS - 1);
            held[free] = Some(place);
            steps.push(Step::Load(place, free));
            free
        };
        let step = match (turn, term.b) {
            (0, None) => Step::Load(term.a, to),
            (_, None) => Step::Run(Pointwise::Add.index(), [fetch(term.a), 0, to]),
            (0, Some(b)) => Step::Run(Kernel::Multiply.index(), [fetch(term.a), fetch(b), to]),
            (_, Some(b)) => Step::Run(Kernel::Accumulate.index(), [fetch(term.a), fetch(b), to]),
        };
        steps.push(step);
        steps.extend(is_last_negative.then_some(Step::Run(Pointwise::Negate.index(), [0, 0, to])));
    }
    steps
}
