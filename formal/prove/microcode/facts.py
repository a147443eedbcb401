"""What is known of some numbers. z3 takes each product of variables as one more unknown, and so decides quickly."""

import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from math import gcd

import z3

from ..proof import Failure
from .numbers import AtLeastZero, Number, constant
from .words import ZERO, Word, Words

# z3 reads its numbers in decimal.
sys.set_int_max_str_digits(0)


def tightened(value: Word) -> Word:
    """Over the integers, 2x - 1 >= 0 says that x - 1 >= 0."""
    divisor = gcd(*(coefficient for monomial, coefficient in value.terms.items() if monomial)) or 1
    return Word({monomial: coefficient // divisor for monomial, coefficient in value.terms.items()})


def formula(value: Word) -> z3.BoolRef:
    terms = (c * z3.Real("*".join(monomial)) if monomial else c for monomial, c in value.terms.items())
    return z3.Sum(z3.RealVal(0), *terms) >= 0


class Facts:
    """Only `assume` adds a fact that does not follow from the others."""

    def __init__(self, words: Words) -> None:
        self.words, self.base = words, words.base
        self._solver = z3.SolverFor("QF_LRA")
        self._is_repeating = False

    def each(self, count: int) -> Iterator[int]:
        """For a loop whose turns differ only in the names of their unknowns. The first is proved for all."""
        for turn in range(count):
            self._is_repeating = turn > 0
            yield turn
        self._is_repeating = False

    def assume(self, *claims: AtLeastZero) -> None:
        for claim in () if self._is_repeating else claims:
            if self.words.example(claim.value) < 0:
                raise Failure(f"the example contradicts {caller()}")
            self._solver.add(formula(tightened(claim.value)))

    def show(self, *claims: AtLeastZero) -> None:
        for claim in () if self._is_repeating else claims:
            if self._solver.check(formula(tightened(Word.of(-1) - claim.value))) != z3.unsat:
                raise Failure(f"z3 could not show {caller()}")
            self.assume(claim)

    def multiply(self, first: AtLeastZero, second: AtLeastZero) -> None:
        """Shows both, and so that their product is not negative."""
        self.show(first, second)
        self.assume(AtLeastZero(first.value * second.value))

    def show_equal(self, a: Number, b: Number | int, using: Iterable[tuple[Number, Number]] = ()) -> None:
        """In each pair the first is zero. Their products are taken off the difference, to lay bare a common factor."""
        difference = a - b
        for zero, factor in using:
            self.show(zero >= 0, zero <= 0)
            self.assume(zero * factor >= 0, zero * factor <= 0)
            difference -= zero * factor
        self.show(difference >= 0, difference <= 0, a >= b, a <= b)

    def show_multiple(self, value: Number, modulus: int) -> None:
        if value.value % modulus != ZERO:
            raise Failure(f"the coefficients do not show {caller()}")

    def show_bit(self, bit: Number, factor: Number) -> None:
        """Shows that it is 0 or 1, and so that its product with the factor is one of two."""
        self.show(bit >= 0, bit <= 1)
        if not self._is_repeating:
            cases = ([bit - value, (bit - value) * factor] for value in (0, 1))
            self._solver.add(z3.Or([z3.And([formula(n.value * s) for n in case for s in (1, -1)]) for case in cases]))

    def constant(self, value: int) -> Number:
        return constant(self.base, value)

    def unknown(self, count: int, example: int | None = None) -> Number:
        """Any number of so many words."""
        if example is None:
            return self.number(self.words.below(self.base, count))
        digits = (example // self.base**i % self.base for i in range(count))
        return self.number([self.words.variable(0, self.base - 1, digit) for digit in digits])

    def number(self, columns: Sequence[Word]) -> Number:
        """Gives the sum of these columns a name."""
        example = sum(self.words.example(column) * self.base**i for i, column in enumerate(columns))
        low, high = self._bounds(columns)
        return self._bounded(self.words.variable(low, high, example), columns)

    def sever(self, total: Number, count: int) -> tuple[Number, Number]:
        """Its columns from `count` on, and those below, with no carry between them."""
        high = self.number(total.columns[count:])
        return high, self._bounded(total.value - high.value * self.base**count, total.columns[:count])

    def divide(self, total: Number, count: int) -> tuple[Number, Number]:
        """The quotient by the base to this power, and the remainder in its words."""
        self._bounded(total.value, total.columns)
        columns, carry, words = total.columns + [ZERO] * (count + 1), ZERO, []
        for column in columns[:count]:
            carry, word = self.words.split(column + carry)
            words.append(word)
        quotient = self.number([columns[count] + carry, *total.columns[count + 1 :]])
        return quotient, self._bounded(total.value - quotient.value * self.base**count, words)

    def low(self, total: Number, count: int) -> Number:
        return self.divide(total, count)[1]

    def exactly(self, total: Number, count: int) -> Number:
        """Shows that it fits so many words."""
        quotient, words = self.divide(total, count)
        self.show_equal(quotient, 0)
        return Number(self.base, total.value, lambda: words.columns)

    def _bounds(self, columns: Sequence[Word]) -> tuple[int, int]:
        low = high = 0
        for least, most in map(self.words.bounds, reversed(columns)):
            low, high = low * self.base + least, high * self.base + most
        return low, high

    def _bounded(self, value: Word, columns: Sequence[Word]) -> Number:
        number = Number(self.base, value, lambda: columns)
        if not self._is_repeating:
            low, high = self._bounds(columns)
            self.assume(number >= low, number <= high)
        return number


def caller() -> str:
    """The line of the claim that is being proved."""
    frame = next(frame for frame in reversed(traceback.extract_stack()) if frame.filename != __file__)
    return f"`{frame.line}`, in {frame.name}"
