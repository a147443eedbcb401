"""Polynomials whose variables are quotients floor(word / 2^k), with bounds on their values."""

from dataclasses import dataclass
from itertools import pairwise
from math import prod

from .polynomial import Polynomial


@dataclass(frozen=True, order=True)
class Atom:
    """floor(word / 2^position), for a word that lies between 0 and `maximum`."""

    word: str
    position: int
    maximum: int
    #: The word is a multiple of its modulus that an operation may have dropped, and may be any integer.
    is_wrap: bool = False


Quotients = Polynomial[Atom]


def without_wraps(value: Quotients, bits: int) -> Quotients:
    """A polynomial congruent to this one modulo 2^bits."""
    return Polynomial({m: c for m, c in value.terms.items() if c % (1 << bits) or not any(a.is_wrap for a in m)})


def bounds(value: Quotients) -> tuple[int, int] | None:
    """An interval that holds every value. Each word is first cut into digits, which vary independently."""
    atoms = sorted({atom for monomial in value.terms for atom in monomial})
    if any(atom.is_wrap for atom in atoms):
        return None
    digits = {atom: Atom(f"{atom.word}@{atom.position}", 0, atom.maximum >> atom.position) for atom in atoms}
    for atom, above in pairwise(atoms):
        if atom.word == above.word:
            digits[atom] = Atom(digits[atom].word, 0, (1 << (above.position - atom.position)) - 1)

    def in_digits(atom: Atom) -> Quotients:
        parts = (part for part in atoms if part.word == atom.word and part.position >= atom.position)
        return Polynomial({(digits[part],): 1 << (part.position - atom.position) for part in parts})

    terms = value.substitute(in_digits).terms
    constant = terms.pop((), 0)
    extremes = [coefficient * prod(digit.maximum for digit in monomial) for monomial, coefficient in terms.items()]
    return constant + sum(min(e, 0) for e in extremes), constant + sum(max(e, 0) for e in extremes)
