"""What the steps of harness/steps.svh give together, over the integers and at the real sizes."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import z3

from .design import Design
from .integers import Terms, product
from .model_check import HARNESSES, constants
from .proof import TIMEOUT_SECONDS, Failure, Outcome, yosys
from .rewriting import Evaluation, Word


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


#: The ports of harness/reduction.sv. Its t is T in two's complement.
p, inverse, t, q = z3.Ints("p inverse t given_q")


def accumulation(s: Sizes, steps: Terms) -> Lemma:
    """A step adds or subtracts its product."""
    term = z3.If(z3.Int("negate") == 1, -z3.Int("product"), z3.Int("product"))
    return Lemma(steps.ranges, steps.port("next") == (t + term) % s.accumulator)


def in_range(s: Sizes, _: Terms) -> Lemma:
    """One more product keeps |T| <= weight * (p - 1) * 2^W. So -Rp <= T < Rp, and T does not wrap."""
    small, other, scale, weight, term = z3.Ints("small other scale weight term")
    unit = (p - 1) * s.word
    premises = [p > 0, p < s.word, small >= 0, small < p, other >= 0, other < s.word]
    premises += [scale >= 0, weight >= 0, weight + scale <= s.weight, z3.Abs(t) <= weight * unit]
    premises += [z3.Or(term == scale * small * other, term == -scale * small * other)]
    size = z3.Abs(t + term)
    return Lemma(premises, z3.And(size <= (weight + scale) * unit, size < s.radix * p, 2 * size < s.accumulator))


def is_quotient(s: Sizes, module: dict[str, Any]) -> bool:
    """Whether q = T * inverse mod R. As polynomials in the words' parts, they differ by multiples of R alone."""
    words = {name: Word.variable(name, len(module["ports"][name]["bits"])) for name in ("t", "inverse")}
    found = Evaluation(module, {(name, 0): word for name, word in words.items()}, {}).signals([("q", 0)])
    excess = words["t"].value * words["inverse"].value - found
    return not (excess % s.radix).terms


def exact(s: Sizes, _: Terms) -> Lemma:
    """With that q, R divides T - q * p."""
    k, m = z3.Ints("k m")
    premises = [p * inverse == 1 + s.radix * k, t * inverse - q == s.radix * m]
    return Lemma(premises, t - q * p == s.radix * (m * p - t * k))


def is_bounded(s: Sizes, multiple: z3.ArithRef) -> z3.BoolRef:
    return z3.And(multiple >= 0, multiple <= (s.radix - 1) * p)


def bounded(s: Sizes, steps: Terms) -> Lemma:
    """All that `result` knows of q * p, beside `exact`."""
    return Lemma(steps.ranges, is_bounded(s, q * p))


def result(s: Sizes, steps: Terms) -> Lemma:
    """The other steps then give d with 0 <= d < p, and d * R = T - q * p plus a multiple of R * p."""
    signed, multiple, d = z3.If(2 * t < s.accumulator, t, t - s.accumulator), z3.Int("multiple"), steps.port("d")
    premises = [*steps.ranges, p > 0, -s.radix * p <= signed, signed < s.radix * p, is_bounded(s, product(p, q))]
    premises += [signed - product(p, q) == s.radix * multiple]
    return Lemma(premises, z3.And(d >= 0, d < p, z3.Or(*(d == multiple + lifts * p for lifts in range(3)))))


Statement = Callable[[Sizes, Terms], Lemma]
LEMMAS: list[Statement] = [accumulation, in_range, exact, bounded, result]
#: A replacement in the steps, and the lemma that must then fail.
FAULTS: list[tuple[str, str, Statement]] = [
    (r"sign \^ \(\(sign \^ t\)", "sign ^ ((t)", accumulation),
    (r"\? p : W'\(0\)", "? W'(0) : W'(0)", result),
    (r"W'\(difference\) \+ p", "W'(difference)", result),
]
NO_FIX = r"product \+ \{fix, W'\(0\)\}", "product"


@dataclass(frozen=True)
class Lemmas:
    name: str
    claim: str
    design: Design

    def run(self, directory: Path) -> Outcome:
        bits = self.design.parameters()
        sizes = Sizes(*(1 << bits[name] for name in ("W", "RADIX_BITS", "SUM_BITS", "SCALE_BITS")))
        module = self._elaborate(directory)
        # The searches for examples get a modulus of full width. The proofs hold for every one.
        example = p == sizes.word - 1

        def refute(name: str, lemma: Lemma) -> None:
            expect(directory / f"{name}-fault.txt", z3.sat, *lemma.premises, example, z3.Not(lemma.conclusion))

        for state in LEMMAS:
            name, lemma = state.__name__, state(sizes, Terms(module))
            expect(directory / f"{name}.txt", z3.unsat, *lemma.premises, z3.Not(lemma.conclusion))
            expect(directory / f"{name}-cover.txt", z3.sat, *lemma.premises, example, t != 0)
        if not is_quotient(sizes, module) or is_quotient(sizes, self._elaborate(directory, *NO_FIX)):
            raise Failure("q must be T * inverse mod R with its fix, and not without")
        for pattern, replacement, state in FAULTS:
            refute(state.__name__, state(sizes, Terms(self._elaborate(directory, pattern, replacement))))
        refute("weight", in_range(replace(sizes, weight=sizes.weight + 1), Terms(module)))
        return Outcome(str(self.design.width), "unbounded", len(LEMMAS), len(FAULTS) + 2)

    def _elaborate(self, directory: Path, pattern: str = r"\A", replacement: str = "") -> dict[str, Any]:
        steps, count = re.subn(pattern, replacement, (HARNESSES / "steps.svh").read_text())
        if count != 1:
            raise Failure(f"the seeded fault '{pattern}' must change one place in steps.svh, and matches {count}")
        (directory / "steps.svh").write_text(steps)
        (directory / "design.svh").write_text(constants(self.design))
        shutil.copy(HARNESSES / "reduction.sv", directory)
        yosys(directory, "read_slang -j 1 reduction.sv; opt_expr -keepdc; opt_clean; write_json steps.json")
        return dict(json.loads((directory / "steps.json").read_text())["modules"]["reduction"])


def expect(record: Path, expected: z3.CheckSatResult, *facts: z3.BoolRef) -> None:
    solver = z3.Solver()
    solver.set(timeout=1000 * TIMEOUT_SECONDS)
    solver.add(*facts)
    answer = solver.check()
    record.write_text(f"{solver.sexpr()}\n{answer}\n{solver.model().sexpr() if answer == z3.sat else ''}")
    if answer != expected:
        raise Failure(f"z3 answered {answer}, not {expected}; see {record}")
