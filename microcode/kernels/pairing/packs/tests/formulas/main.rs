//! The compiled blocks of every built-in pack against their definitions, as identities of polynomials in their inputs.

mod algebra;
mod group_law;

use std::array::from_fn;

use algebra::{Fp2, Fp12, Point, chord, complete_double, complete_sum, cross, curve, frobenius, product};
use scotopic_check::{Pack, Purpose};
use scotopic_compiler::Memory;
use scotopic_curves::{Curve, Twist};
use scotopic_isa::{Arithmetic, Call, Event, Instruction, Operand, Operation, Trace};

const X: usize = 256;
const Y: usize = 512;
const Z: usize = 768;

/// A pack's data memory, before a routine or after it.
#[derive(Clone)]
struct State<'a> {
    curve: &'a Curve,
    pack: &'a Pack,
    memory: Memory,
}

impl<'a> State<'a> {
    fn new(curve: &'a Curve, pack: &'a Pack) -> Self {
        State { curve, pack, memory: Memory::new(pack.width, &curve.p, &pack.constants).unwrap() }
    }

    fn after(&self, name: &str) -> Self {
        let target = self.pack.routines.iter().find(|routine| routine.name == name).expect(name).entry;
        let program = Vec::from_iter(self.pack.program.iter().map(|&bits| Instruction::decode(bits)));
        let trace = Trace::new(&program, Call { target, bases: [X, Y, Z].map(Operand::at), count: 1 });
        let code = trace.filter_map(|event| if let Event::Arithmetic(own) = event.unwrap() { Some(own) } else { None });
        let mut state = self.clone();
        state.memory.run(code, |a, b| a * b).unwrap();
        state
    }

    fn fp<const N: usize>(&self, first: usize) -> [Fp2; N] {
        from_fn(|i| Fp2 { parts: [first + i, Pack::ZERO].map(|at| self.memory.word(at)), beta: self.curve.beta })
    }

    fn fp2<const N: usize>(&self, first: usize) -> [Fp2; N] {
        from_fn(|i| Fp2 { parts: [0, 1].map(|part| self.memory.word(first + 2 * i + part)), beta: self.curve.beta })
    }

    fn constant(&self, parts: [i64; 2]) -> Fp2 {
        self.fp::<1>(0)[0].constant(parts)
    }

    fn times(&self, f: &Fp12, g: &Fp12) -> Fp12 {
        product(f, g, &self.constant(self.curve.xi))
    }

    /// f to the power p^count.
    fn frobenius(&self, f: &Fp12, count: usize) -> Fp12 {
        (0..count).fold(f.clone(), |f, _| frobenius(&f, &self.constant(self.curve.xi), &self.curve.p))
    }

    /// The constant terms of the curve and of its twist.
    fn b(&self) -> [Fp2; 2] {
        let (b, xi) = (self.constant([self.curve.b, 0]), self.constant(self.curve.xi));
        let factor = if self.curve.twist == Twist::M { xi } else { xi.power(&(self.curve.p.pow(2) - 2u8)) };
        [b.clone(), b * factor]
    }

    /// A line a Y + b X + c Z of the twist, at a point of G1. The twist's points are (x w^2, y w^3), or over those powers.
    fn line(&self, [a, b, c]: Point) -> Fp12 {
        let zero = || self.constant([0, 0]);
        match self.curve.twist {
            Twist::D => [a, b, zero(), c, zero(), zero()],
            Twist::M => [c, zero(), b, a, zero(), zero()],
        }
    }
}

fn negated([x, y, z]: Point) -> Point {
    [x, -&y, z]
}

fn at_point([a, b, c]: Point, [x, y, z]: &Point) -> Point {
    [a * y, b * x, c * z]
}

/// Each block's name, and whether it is right.
type Verdicts = Vec<(&'static str, bool)>;

fn tower(s: &State) -> Verdicts {
    let (f, g, z) = (s.fp2(X), s.fp2(Y), s.fp2(Z));
    let line = s.line(at_point(s.fp2(Y), &s.fp(X)));
    let expected = [
        ("multiply", s.times(&f, &g)),
        ("multiply_conjugate", s.times(&f, &s.frobenius(&g, 6))),
        ("square", s.times(&f, &f)),
        ("frobenius", s.frobenius(&f, 1)),
        ("frobenius_squared", s.frobenius(&f, 2)),
        ("times_line", s.times(&g, &s.line(s.fp2(X)))),
        ("key_chord", s.times(&z, &line)),
        ("key_tangent", s.times(&s.times(&z, &z), &line)),
    ];
    let mut verdicts = Vec::from(expected.map(|(name, expected)| (name, s.after(name).fp2(Z) == expected)));

    // The even coefficients are an element of Fp6. Times what it becomes, it must lie in Fp.
    let even = |f: Fp12| from_fn(|k| if k % 2 == 0 { f[k].clone() } else { s.constant([0, 0]) });
    let [first, rest @ ..] = s.times(&even(f.clone()), &even(s.after("adjugate").fp2(X)));
    verdicts.push(("adjugate", !first.is_zero() && first.parts[1].is_zero() && rest.iter().all(Fp2::is_zero)));

    // The cyclotomic subgroup has f^(p^4) f = f^(p^2). For f over d, the error must be a multiple of that equation's.
    let after = s.after("cyclotomic_square");
    let squared = |&(&at, value): &(&usize, &_)| *value == &s.memory.word(at) * &s.memory.word(at);
    let denominator = after.memory.written.iter().find(squared).map_or(Pack::ONE, |(&at, _)| at);
    let ([d], found, square) = (s.fp(denominator), after.fp2::<6>(X), s.times(&f, &f));
    let (left, right) = (s.times(&s.frobenius(&f, 4), &f), s.frobenius(&f, 2));
    let is_multiple = |k: usize| {
        let [error, equation] = [&found[k] - &square[k], &left[k] - &right[k] * &d];
        let [[scale, _], [other, _]] = [&error, &equation].map(|own| own.parts[0].monic());
        error.parts.map(|part| &part * &other) == equation.parts.map(|part| &part * &scale)
    };
    verdicts.push(("cyclotomic_square", (0..6).all(is_multiple)));
    verdicts
}

/// A term holds P, Q, the addend, T and the last line.
fn miller(s: &State) -> Verdicts {
    let (p, [qx, qy], t, [_, b]) = (s.fp::<3>(X), s.fp2(X + 7), s.fp2::<3>(X + 11), s.b());
    let (q, [x, y, z], f) = ([qx, qy, s.constant([1, 0])], &t, s.times(&s.fp2(Y), &s.line(s.fp2(X + 17))));
    let [doubled, added] = ["double_step", "add_step"].map(|name| s.after(name));
    // The tangent is the curve's gradient, and the chord the cross product of its points.
    let gradient = [y * z + y * z, s.constant([-3, 0]) * x * x, y * y - s.constant([3, 0]) * &b * z * z];
    let [of_x, of_y, of_z] = cross(&q, &t);
    let is_chord = |point: Point| cross(&point, &chord(&t, &q)).iter().all(Fp2::is_zero);
    vec![
        (
            "double_step",
            (doubled.fp2(Z), doubled.fp2(X + 11), doubled.fp2(X + 17))
                == (f.clone(), complete_double(&t, &b), at_point(gradient, &p)),
        ),
        (
            "add_step",
            (added.fp2(Z), added.fp2(X + 17)) == (f, at_point([of_y, of_x, of_z], &p)) && is_chord(added.fp2(X + 11)),
        ),
        (
            "g1_on_curve",
            [0, 1].iter().all(|i| s.after("g1_on_curve").fp(Z + 2 * i) == [curve(&s.fp(X + 3 * i), &s.b()[0])]),
        ),
    ]
}

fn sums(s: &State) -> Verdicts {
    let ([b1, b2], one) = (s.b(), s.constant([1, 0]));
    let of_g1 = |name, sign: fn(Point) -> Point| {
        (
            name,
            [0, 3].iter().all(|at| s.after(name).fp(Z + at) == complete_sum(&s.fp(X + at), &sign(s.fp(Y + at)), &b1)),
        )
    };
    let mut verdicts = vec![of_g1("g1_add", |point| point), of_g1("g1_subtract", negated)];
    if s.pack.purpose != Purpose::Projection {
        return verdicts;
    }
    let of_g2 = |name, law: &dyn Fn(Point, Point) -> Point| {
        (name, [0, 6].iter().all(|at| s.after(name).fp2(Z + at) == law(s.fp2(X + at), s.fp2(Y + at))))
    };
    let (column, finite) = (s.after("column_add_affine"), |[x, y]: [Fp2; 2]| [x, y, one.clone()]);
    let is_sum = |i: usize| {
        column.fp(Z + 3 * i) == complete_sum(&s.fp(Z + 3 * i), &finite(s.fp(Y + 2 * i)), &b1)
            && column.fp2(Z + 6 + 6 * i) == complete_sum(&s.fp2(Z + 6 + 6 * i), &finite(s.fp2(Y + 4 + 4 * i)), &b2)
    };
    verdicts.extend([
        of_g2("g2_add", &|p, q| complete_sum(&p, &q, &b2)),
        of_g2("g2_subtract", &|p, q| complete_sum(&p, &negated(q), &b2)),
        of_g2("g2_double", &|p, _| complete_double(&p, &b2)),
        ("column_add_affine", is_sum(0) && is_sum(1)),
    ]);
    verdicts
}

fn verdicts(curve: &Curve, pack: &Pack) -> Verdicts {
    let state = State::new(curve, pack);
    let own = if pack.purpose == Purpose::Projection { Vec::new() } else { [tower(&state), miller(&state)].concat() };
    [own, sums(&state)].concat()
}

#[test]
fn every_block_is_its_definition() {
    for pack in scotopic_packs::all() {
        for (name, is_right) in verdicts(&Curve::named(&pack.curve).unwrap(), &pack) {
            assert!(is_right, "{name} on {}", pack.curve);
            println!("passed {} {name} on {}", pack.width.bits(), pack.curve);
        }
    }
}

#[test]
fn a_wrong_sign_in_any_block_is_caught() {
    let curve = Curve::named("bls12-381").unwrap();
    for purpose in Purpose::BUILT_IN {
        let mut pack = scotopic_packs::find(&curve.name, purpose).unwrap();
        let names = Vec::from_iter(verdicts(&curve, &pack).into_iter().map(|(name, _)| name));
        for routine in pack.routines.iter().filter(|routine| names.contains(&&*routine.name)) {
            let code = (usize::from(routine.entry)..).map_while(|at| match Instruction::decode(pack.program[at])? {
                Instruction::Arithmetic(own) => Some((at, own)),
                _ => None,
            });
            let negate = |(at, own): (usize, Arithmetic)| match own.operation {
                Operation::Mac { scale, finish } if own.a != own.b => {
                    Some((at, Arithmetic { operation: Operation::Mac { scale: -scale, finish }, ..own }))
                }
                _ => None,
            };
            let changes = Vec::from_iter(code.filter_map(negate));
            let (at, wrong) = changes[changes.len() / 2];
            pack.program[at] = Instruction::Arithmetic(wrong).encode();
        }
        for (name, is_right) in verdicts(&curve, &pack) {
            assert!(!is_right, "{name}");
            println!("caught {name}");
        }
    }
}
