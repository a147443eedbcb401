//! The doublings and additions by which a relation takes Q to its last point.

use scotopic_curves::{Relation, signed_digits};
use scotopic_isa::Operand;

use crate::fp2::Tower;
use crate::g2::{self, Affine};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Q,
    PsiOfQ,
    PsiOfAddend,
}

/// A point to add, made from Q or from the one that was added before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Addend {
    source: Source,
    sign: i64,
}

impl Addend {
    pub fn name(self) -> String {
        let source = match self.source {
            Source::Q => "q",
            Source::PsiOfQ => "psi_q",
            Source::PsiOfAddend => "psi_addend",
        };
        format!("{}_{source}", if self.sign > 0 { "plus" } else { "minus" })
    }

    /// `q` and `previous` are where those two points stand.
    pub fn of(self, tower: Tower<'_>, q: Operand, previous: Operand) -> Affine<'_> {
        let point = tower.load(if self.source == Source::PsiOfAddend { previous } else { q });
        let [x, y] = if self.source == Source::Q { point } else { g2::psi(tower, point) };
        [x, y * self.sign]
    }
}

pub struct Walk {
    /// It starts at Q times this.
    pub sign: i64,
    /// `None` is a doubling.
    pub steps: Vec<Option<Addend>>,
    /// Where it ends if Q is in G2.
    pub end: Addend,
}

impl Walk {
    pub fn new(relation: &Relation) -> Walk {
        let digits = signed_digits(&relation.count);
        let mut steps = Vec::new();
        for &digit in &digits[1..] {
            steps.push(None);
            steps.extend((digit != 0).then_some(Some(Addend { source: Source::Q, sign: digit.into() })));
        }
        let mut term = Addend { source: Source::PsiOfQ, sign: relation.signs[0] };
        for signs in relation.signs.windows(2) {
            steps.push(Some(term));
            term = Addend { source: Source::PsiOfAddend, sign: signs[0] * signs[1] };
        }
        Walk { sign: digits[0].into(), steps, end: Addend { sign: -term.sign, ..term } }
    }

    /// The steps, with each addend replaced by what `compile` makes of it. That runs once for each kind.
    pub fn compiled<T: Copy>(&self, mut compile: impl FnMut(Addend) -> T) -> Vec<Option<T>> {
        let mut known: Vec<(Addend, T)> = Vec::new();
        let mut find = |addend: Addend| match known.iter().find(|(other, _)| *other == addend) {
            Some(&(_, compiled)) => compiled,
            None => {
                known.push((addend, compile(addend)));
                known[known.len() - 1].1
            }
        };
        self.steps.iter().map(|step| step.map(&mut find)).collect()
    }
}
