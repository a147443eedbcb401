"""Integer polynomials whose variables are quotients floor(word / 2^k), with bounds on their values."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod


@dataclass(frozen=True, order=True)
class Atom:
    """floor(word / 2^position), for a word that lies between 0 and `maximum`."""

    word: str
    position: int
    maximum: int
    #: The word is a multiple of its modulus that an operation may have dropped, and may be any integer.
    is_wrap: bool = False


Monomial = tuple[Atom, ...]


class Polynomial:
    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}

    @staticmethod
    def of(value: Atom | int) -> "Polynomial":
        return Polynomial({(): value} if isinstance(value, int) else {(value,): 1})

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial(self.terms | {key: self.terms.get(key, 0) + value for key, value in other.terms.items()})

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other * Polynomial.of(-1)

    def __lshift__(self, bits: int) -> "Polynomial":
        return self * Polynomial.of(1 << bits)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        terms: dict[Monomial, int] = defaultdict(int)
        for (left, a), (right, b) in product(self.terms.items(), other.terms.items()):
            terms[tuple(sorted(left + right))] += a * b
        return Polynomial(terms)

    def substitute(self, image: Callable[[Atom], "Polynomial"]) -> "Polynomial":
        total = Polynomial.of(0)
        for monomial, coefficient in self.terms.items():
            total += prod(map(image, monomial), start=Polynomial.of(coefficient))
        return total

    def without_wraps(self, bits: int) -> "Polynomial":
        """A polynomial congruent to this one modulo 2^bits."""
        return Polynomial({m: c for m, c in self.terms.items() if c % (1 << bits) or not any(a.is_wrap for a in m)})

    def bounds(self) -> tuple[int, int] | None:
        """An interval that holds every value. Each word is first cut into digits, which vary independently."""
        atoms = sorted({atom for monomial in self.terms for atom in monomial})
        if any(atom.is_wrap for atom in atoms):
            return None
        digits = {atom: Atom(f"{atom.word}@{atom.position}", 0, atom.maximum >> atom.position) for atom in atoms}
        for atom, above in pairwise(atoms):
            if atom.word == above.word:
                digits[atom] = Atom(digits[atom].word, 0, (1 << (above.position - atom.position)) - 1)

        def in_digits(atom: Atom) -> Polynomial:
            parts = (part for part in atoms if part.word == atom.word and part.position >= atom.position)
            return Polynomial({(digits[part],): 1 << (part.position - atom.position) for part in parts})

        terms = self.substitute(in_digits).terms
        constant = terms.pop((), 0)
        extremes = [coefficient * prod(digit.maximum for digit in monomial) for monomial, coefficient in terms.items()]
        return constant + sum(min(e, 0) for e in extremes), constant + sum(max(e, 0) for e in extremes)
