//! Miller loops.
//!
//! Each step multiplies f by the previous step's line while it computes its own, so that the two
//! hide each other's latency. f moves between buffers, as no product can overwrite its input.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Calls, Label};
use scotopic_curves::{Curve, Relation};
use scotopic_isa::Operand;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z};
use crate::fp2::{Fp2, Tower};
use crate::fp12::Fp12;
use crate::walk::Walk;
use crate::{fp12, g2, gt};

/// Offsets in the state of one term, a pair of points P and Q.
mod term {
    pub const P: usize = 0;
    pub const Q: usize = P + 3;
    pub const ADDEND: usize = Q + 4;
    pub const T: usize = ADDEND + 4;
    pub const LINE: usize = T + 6;
    pub const WORDS: usize = LINE + 6;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Double,
    /// Adds the point that this block leaves as the addend.
    Add(Label),
}

pub struct Miller<'a> {
    curve: &'a Curve,
    gt: &'a gt::Blocks,
    steps: Vec<Step>,
    terms: [Operand; 2],
    f: [Operand; 3],
    /// Sets up the term z from P at x and Q at y.
    begin: Label,
    /// For the term x: z = y times its line, then the next point and line.
    double: Label,
    add: Label,
    /// z = y times the line x.
    times_line: Label,
    /// z = the verdict on the term x.
    verdict: Label,
}

fn times_line<'b>(curve: &Curve, f: Fp12<'b>, line: g2::Line<'b>) -> Fp12<'b> {
    fp12::sparse_product(f, &Vec::from_iter(g2::degrees(curve).into_iter().zip(line))).map(Fp2::reduce)
}

/// f times the term's line. The term moves on to its next point and line.
fn step<'b>(tower: Tower<'b>, term: Operand, f: Fp12<'b>, doubling: bool) -> Fp12<'b> {
    let t = tower.load(term + term::T);
    let (t, line) = if doubling { g2::double(tower, t) } else { g2::add(t, tower.load(term + term::ADDEND)) };
    let f = times_line(tower.curve, f, tower.load(term + term::LINE));
    tower.store(term + term::T, t);
    tower.store(term + term::LINE, g2::evaluate(line, tower.block.load_array(term + term::P)));
    f
}

impl<'a> Miller<'a> {
    pub fn new(assembler: &mut Assembler, curve: &'a Curve, gt: &'a gt::Blocks, relation: &Relation) -> Miller<'a> {
        let walk = Walk::new(relation);
        let [first, second, f @ ..] =
            assembler.statics([term::WORDS, term::WORDS, words::FP12, words::FP12, words::FP12]);
        let mut block =
            |name: &str, body: &dyn Fn(Tower)| assembler.block(name, IN_PLACE, |block| body(Tower { block, curve }));

        let begin = block("begin_term", &|tower| {
            let ([x, y, z], finite) = (tower.block.load_array(X), tower.block.load(Y + 4).read_as_plain());
            let [qx, qy] = tower.load(Y).map(|coordinate| coordinate.map(|part| part.read_as_plain()).reduce());
            // If Q is infinity, P becomes infinity instead: every line then lies in Fp4.
            tower.block.store_all(Z + term::P, [x * finite, y, z * finite]);
            tower.store(Z + term::Q, [qx, qy]);
            tower.store(Z + term::T, [qx, qy * walk.sign, tower.integer(1)]);
            tower.store(Z + term::LINE, g2::degrees(curve).map(|degree| tower.integer((degree == 0).into())));
        });
        let [double, add] = [("double_step", true), ("add_step", false)]
            .map(|(name, doubling)| block(name, &|tower| tower.store(Z, step(tower, X, tower.load(Y), doubling))));
        let times_line = block("times_line", &|tower| tower.store(Z, times_line(curve, tower.load(Y), tower.load(X))));
        let verdict = block("g2_verdict", &|tower| {
            let expected = walk.end.of(tower, X + term::Q, X + term::ADDEND);
            tower.block.store_all(Z, g2::verdict(tower, tower.load(X + term::Q), tower.load(X + term::T), expected));
        });

        let steps = walk.compiled(|addend| {
            block(&addend.name(), &|tower| {
                tower.store(X + term::ADDEND, addend.of(tower, X + term::Q, X + term::ADDEND))
            })
        });
        let steps = steps.into_iter().map(|step| step.map_or(Step::Double, Step::Add)).collect();
        Miller { curve, gt, steps, terms: [first, second], f, begin, double, add, times_line, verdict }
    }

    pub fn lines(&self) -> usize {
        self.steps.len()
    }

    pub fn key_kernels(&self, assembler: &mut Assembler) {
        self.key_lines(assembler);
        self.key_loop(assembler);
    }

    /// z = the Miller function of `count` points x and y, then their verdicts.
    pub fn shared_loop(&self, assembler: &mut Assembler, name: &str, count: usize) -> Label {
        let terms = &self.terms[..count];
        // Takes f from buffer zero, through the others, and back.
        let pass = |calls: &mut Calls, square: bool, step: Label| {
            let stages = square.then_some(None).into_iter().chain(terms.iter().map(Some));
            let length = usize::from(square) + count;
            for (i, stage) in stages.enumerate() {
                let (from, to) = (self.f[i], self.f[(i + 1) % length.max(2)]);
                match stage {
                    None => calls.call(self.gt.square, [from, UNUSED, to]),
                    Some(&term) => calls.call(step, [term, from, to]),
                }
            }
            calls.repeat(usize::from(length == 1), self.gt.copy, [self.f[1], UNUSED, self.f[0]]);
        };
        // Indexed by whether the pass squares first, which it does before a tangent, and whether it adds.
        let passes = [(false, ""), (true, "square_")].map(|(square, prefix)| {
            [(self.double, "double"), (self.add, "add")].map(|(label, kind)| {
                let name = &format!("{prefix}{kind}_{count}");
                if !square || label == self.add {
                    return assembler.routine(name, IN_PLACE, |calls| pass(calls, square, label));
                }
                // Most of the loop is this pass, so it is scheduled as a whole.
                assembler.block(name, IN_PLACE, |block| {
                    let tower = Tower { block, curve: self.curve };
                    let square = fp12::square(tower.load(self.f[0])).map(Fp2::reduce);
                    tower.store(self.f[0], terms.iter().fold(square, |f, &term| step(tower, term, f, true)));
                })
            })
        });
        assembler.routine(name, IN_PLACE, |calls| {
            for (i, &term) in terms.iter().enumerate() {
                calls.call(self.begin, [X + i * words::G1, Y + i * words::G2, term]);
            }
            calls.call(self.gt.one, [UNUSED, UNUSED, self.f[0]]);
            // f is one until the second tangent, so the first two passes skip their squarings.
            let squares = (0..).map(|i| i > 1 && self.steps[i - 1] == Step::Double);
            let schedule: Vec<_> = self.steps.iter().copied().zip(squares).collect();
            for run in schedule.chunk_by(PartialEq::eq) {
                let (step, square) = run[0];
                if let Step::Add(addend) = step {
                    terms.iter().for_each(|&term| calls.call(addend, [term, UNUSED, UNUSED]));
                }
                calls.repeat(run.len(), passes[usize::from(square)][usize::from(step != Step::Double)], [UNUSED; 3]);
            }
            // The last lines are still to come, and a tangent needs its squaring.
            let mut f = self.f[0];
            if self.steps.last() == Some(&Step::Double) {
                calls.call(self.gt.square, [f, UNUSED, self.f[2]]);
                f = self.f[2];
            }
            for (i, &term) in terms.iter().enumerate() {
                let product = if i + 1 == count { Z } else { self.f[1] };
                calls.call(self.times_line, [term + term::LINE, std::mem::replace(&mut f, product), product]);
                calls.call(self.verdict, [term, UNUSED, Z + (words::FP12 + i * words::G2_VERDICT)]);
            }
        })
    }

    /// Calls `body` with each run of equal steps and the offset of its first line.
    fn for_each_run(&self, mut body: impl FnMut(Step, usize, usize)) {
        let mut offset = 0;
        for run in self.steps.chunk_by(PartialEq::eq) {
            body(run[0], run.len(), offset);
            offset += run.len() * words::LINE;
        }
    }

    /// Runs a loop at P = (1, 1, 1), where a line's value is its coefficients, and keeps each one.
    fn key_lines(&self, assembler: &mut Assembler) {
        let ([term, ones], [f, discarded, _]) = (self.terms, self.f);
        let set_ones = assembler.block("unit_point", IN_PLACE, |block| block.store_all(Z, [block.integer(1); 3]));
        let save = assembler.block("save_line", IN_PLACE, |block| block.store_all(Z, block.load_array::<6>(X)));
        let [double, add] = [("double_and_save", self.double), ("add_and_save", self.add)].map(|(name, step)| {
            assembler.routine(name, [0, 0, words::LINE as isize], |calls| {
                calls.call(step, [term, f, discarded]);
                calls.call(save, [term + term::LINE, UNUSED, Z]);
            })
        });
        assembler.routine(Kernel::KeyLines.name(), IN_PLACE, |calls| {
            calls.call(set_ones, [UNUSED, UNUSED, ones]);
            calls.call(self.begin, [ones, Y, term]);
            calls.call(self.gt.one, [UNUSED, UNUSED, f]);
            self.for_each_run(|step, count, offset| {
                if let Step::Add(addend) = step {
                    calls.call(addend, [term, UNUSED, UNUSED]);
                }
                let step = if step == Step::Double { double } else { add };
                calls.repeat(count, step, [UNUSED, UNUSED, Z + (words::G2_VERDICT + offset)]);
            });
            calls.call(self.verdict, [term, UNUSED, Z]);
        });
    }

    fn key_loop(&self, assembler: &mut Assembler) {
        let [tangent, chord] = [("key_tangent", true), ("key_chord", false)].map(|(name, square)| {
            assembler.block(name, [0, words::LINE as isize, 0], |block| {
                let tower = Tower { block, curve: self.curve };
                let line = g2::evaluate(tower.load(Y), block.load_array(X)).map(Fp2::reduce);
                let f = if square { fp12::square(tower.load(Z)).map(Fp2::reduce) } else { tower.load(Z) };
                tower.store(Z, times_line(self.curve, f, line));
            })
        });
        assembler.routine(Kernel::KeyLoop.name(), IN_PLACE, |calls| {
            calls.call(self.gt.one, [UNUSED, UNUSED, Z]);
            self.for_each_run(|step, count, offset| {
                calls.repeat(count, if step == Step::Double { tangent } else { chord }, [X, Y + offset, Z]);
            });
        });
    }
}
