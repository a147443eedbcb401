"""The integer facts that join the RTL's proofs into Montgomery's reduction, proved by z3 at the real sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import z3

from .design import Design
from .proof import TIMEOUT_SECONDS, Failure, Outcome


@dataclass(frozen=True)
class Lemma:
    premises: list[z3.BoolRef]
    conclusion: z3.BoolRef


@dataclass(frozen=True)
class Sizes:
    word: int
    radix: int
    accumulator: int
    #: The most that the scales' magnitudes may sum to.
    weight: int


p, inverse, t, q = z3.Ints("p inverse t q")


def complement(s: Sizes, fault: bool) -> Lemma:
    """How `accumulator` subtracts: ~(~T + P) = T - P."""
    product, ones = z3.Int("product"), s.accumulator - 1
    difference = ones - (ones - t + product + int(fault)) % s.accumulator
    return Lemma([t >= 0, t <= ones, product >= 0], difference == (t - product) % s.accumulator)


def in_range(s: Sizes, fault: bool) -> Lemma:
    """One more product keeps |T| <= weight * (p - 1) * 2^W. So -Rp <= T < Rp, and T does not wrap."""
    small, other, scale, weight, term = z3.Ints("small other scale weight term")
    unit = (p - 1) * s.word
    premises = [p > 0, p < s.word, small >= 0, small < p, other >= 0, other < s.word]
    premises += [scale >= 0, weight >= 0, weight + scale <= s.weight + int(fault), z3.Abs(t) <= weight * unit]
    premises += [z3.Or(term == scale * small * other, term == -scale * small * other)]
    size = z3.Abs(t + term)
    return Lemma(premises, z3.And(size <= (weight + scale) * unit, size < s.radix * p, 2 * size < s.accumulator))


def quotient(s: Sizes, fault: bool) -> Lemma:
    """The second pass and its fix give q = T * inverse mod R, though the multiplier sees only W bits of T."""
    low, top, high, inverse_low, inverse_high, dropped, wraps = z3.Ints("low top high il ih dropped wraps")
    step = s.radix // s.word
    fix = 0 if fault else top * inverse_low - step * dropped
    premises = [t == low + s.word * top + s.radix * high, inverse == inverse_low + step * inverse_high]
    premises += [q == low * inverse + s.word * fix - s.radix * wraps]
    return Lemma(premises, t * inverse - q == s.radix * (high * inverse + top * inverse_high + dropped + wraps))


def exact(s: Sizes, fault: bool) -> Lemma:
    """With that q, R divides T - q * p."""
    k, m = z3.Ints("k m")
    premises = [p * inverse == 1 + 2 * int(fault) + s.radix * k, t * inverse - q == s.radix * m]
    return Lemma(premises, t - q * p == s.radix * (m * p - t * k))


def result(s: Sizes, fault: bool) -> Lemma:
    """The lift, the third pass and the adder then give d with 0 <= d < p and d * R = T (mod p)."""
    multiple, t_high, t_low, qp_high, qp_low = z3.Ints("multiple t_high t_low qp_high qp_low")
    premises = [p > 0, p < s.word, -s.radix * p <= t, t < s.radix * p, q >= 0, q < s.radix]
    premises += [t - q * p == s.radix * multiple, t == s.radix * t_high + t_low, q * p == s.radix * qp_high + qp_low]
    premises += [t_low >= 0, t_low < s.radix, qp_low >= 0, qp_low < s.radix]
    lift = z3.If(t_high < 0, 0 if fault else p, 0)
    h = (t_high + lift) % s.word
    correction = z3.If(h < qp_high, p, 0)
    d = (h - qp_high + correction) % s.word
    return Lemma(premises, z3.And(d >= 0, d < p, d * s.radix == t - q * p + s.radix * (lift + correction)))


LEMMAS: list[Callable[[Sizes, bool], Lemma]] = [complement, in_range, quotient, exact, result]


@dataclass(frozen=True)
class Lemmas:
    name: str
    claim: str
    design: Design

    def run(self, directory: Path) -> Outcome:
        bits = self.design.parameters()
        sizes = Sizes(*(1 << bits[name] for name in ("W", "RADIX_BITS", "SUM_BITS", "SCALE_BITS")))
        # The searches for examples get a modulus of full width. The proofs hold for every one.
        example = p == sizes.word - 1
        for state in LEMMAS:
            name, lemma, faulty = state.__name__, state(sizes, False), state(sizes, True)
            expect(directory / f"{name}.txt", z3.unsat, *lemma.premises, z3.Not(lemma.conclusion))
            expect(directory / f"{name}-cover.txt", z3.sat, *lemma.premises, example, t != 0)
            expect(directory / f"{name}-fault.txt", z3.sat, *faulty.premises, example, z3.Not(faulty.conclusion))
        return Outcome(str(self.design.width), "unbounded", len(LEMMAS), len(LEMMAS))


def expect(record: Path, expected: z3.CheckSatResult, *facts: z3.BoolRef) -> None:
    solver = z3.Solver()
    solver.set(timeout=1000 * TIMEOUT_SECONDS)
    solver.add(*facts)
    answer = solver.check()
    record.write_text(f"{solver.sexpr()}\n{answer}\n{solver.model().sexpr() if answer == z3.sat else ''}")
    if answer != expected:
        raise Failure(f"z3 answered {answer}, not {expected}; see {record}")
