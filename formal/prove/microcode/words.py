"""A word is a polynomial in variables, each of which has a range. Equal operations give the same variable."""

import random
from math import prod

from ..design import ISA
from ..polynomial import Polynomial
from ..proof import Failure

Word = Polynomial[str]
ZERO, ONE = Word.of(0), Word.of(1)
#: That of a transform of 32 points. Repeated squares soon pass it.
MAX_DEGREE = 32


class Words:
    def __init__(self, width: int, p: int) -> None:
        self.p, self.base = p, 1 << width
        self.radix: int = self.base << ISA["core"]["scale_bits"]
        #: No sum in the accumulator may reach this magnitude.
        self.capacity: int = self.base * self.radix << ISA["core"]["guard_bits"] - 1
        self.random = random.Random(0)
        self.ranges: dict[str, tuple[int, int]] = {}
        #: One value for each variable, which shows that a claim's premises can be met.
        self.examples: dict[str, int] = {}
        self._splits: dict[Word, tuple[Word, Word]] = {}
        self._elements: dict[Word, Word] = {}
        self._definitions: dict[str, Word] = {}
        self._residues: dict[str, Word] = {}

    def variable(self, low: int, high: int, example: int) -> Word:
        if not low <= example <= high:
            raise Failure("an example is outside its range")
        name = f"v{len(self.ranges)}"
        self.ranges[name], self.examples[name] = (low, high), example
        return Word.of(name)

    def below(self, limit: int, count: int) -> list[Word]:
        """So many unknown words."""
        return [self.variable(0, limit - 1, self.random.randrange(limit)) for _ in range(count)]

    def example(self, value: Word) -> int:
        return sum(prod(map(self.examples.__getitem__, monomial), start=c) for monomial, c in value.terms.items())

    def bounds(self, value: Word) -> tuple[int, int]:
        least = most = 0
        for monomial, coefficient in value.terms.items():
            low = high = coefficient
            for name in monomial:
                corners = [end * other for end in (low, high) for other in self.ranges[name]]
                low, high = min(corners), max(corners)
            least, most = least + low, most + high
        return least, most

    def split(self, total: Word) -> tuple[Word, Word]:
        """A sum's carry, and its low word."""
        if not (known := self._splits.get(total)):
            low, high = self.bounds(total)
            if max(-low, high) >= self.capacity:
                raise Failure("a sum may overflow the accumulator")
            low, high, (carry, word) = low // self.base, high // self.base, divmod(self.example(total), self.base)
            if low == high:
                known = Word.of(low), total - Word.of(low * self.base)
            else:
                known = self.variable(low, high, carry), self.variable(0, self.base - 1, word)
            self._splits[total] = known
        return known

    def is_element(self, word: Word) -> bool:
        low, high = self.bounds(word)
        return low >= 0 and high < self.p

    def element(self, value: Word) -> Word:
        """The word below p that is congruent to a value."""
        value %= self.p
        if value not in self._elements:
            word = value
            if len(value.terms) > 1 or not self.is_element(value):
                word = self.variable(0, self.p - 1, self.example(value) % self.p)
                self._definitions[next(iter(word.terms))[0]] = value
            self._elements[value] = word
        return self._elements[value]

    def residue(self, value: Word) -> Word:
        """A value modulo p, with every element replaced by what it is congruent to."""
        products = []
        for monomial, coefficient in value.terms.items():
            plain = Word({tuple(name for name in monomial if name not in self._definitions): 1})
            defined = (self._residue(name) for name in monomial if name in self._definitions)
            products.append((coefficient, plain, prod(defined, start=ONE)))
        return Word.dot(products) % self.p

    def _residue(self, name: str) -> Word:
        if name not in self._residues:
            self._residues[name] = self.residue(self._definitions[name])
            if any(len(monomial) > MAX_DEGREE for monomial in self._residues[name].terms):
                raise Failure("a result is not written as its formula is, and is too large to multiply out")
        return self._residues[name]
