"""Polynomials with integer coefficients."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import prod
from typing import Generic, Protocol, Self, TypeVar


class Ordered(Protocol):
    def __lt__(self, other: Self, /) -> bool: ...


Variable = TypeVar("Variable", bound=Ordered)


class Polynomial(Generic[Variable]):
    def __init__(self, terms: dict[tuple[Variable, ...], int]) -> None:
        #: Coefficients, by their sorted variables.
        self.terms = {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}

    @staticmethod
    def of(value: Variable | int) -> "Polynomial[Variable]":
        return Polynomial({(): value} if isinstance(value, int) else {(value,): 1})

    @staticmethod
    def dot(products: Iterable[tuple[int, "Polynomial[Variable]", "Polynomial[Variable]"]]) -> "Polynomial[Variable]":
        """The sum of each scale times its two factors."""
        terms: dict[tuple[Variable, ...], int] = defaultdict(int)
        for scale, x, y in products:
            for left, a in x.terms.items():
                for right, b in y.terms.items():
                    terms[tuple(sorted(left + right))] += scale * a * b
        return Polynomial(terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: "Polynomial[Variable]") -> "Polynomial[Variable]":
        return Polynomial(self.terms | {key: self.terms.get(key, 0) + value for key, value in other.terms.items()})

    def __sub__(self, other: "Polynomial[Variable]") -> "Polynomial[Variable]":
        return self + other * -1

    def __lshift__(self, bits: int) -> "Polynomial[Variable]":
        return self * (1 << bits)

    def __mul__(self, other: "Polynomial[Variable] | int") -> "Polynomial[Variable]":
        if isinstance(other, int):
            return Polynomial({monomial: coefficient * other for monomial, coefficient in self.terms.items()})
        return Polynomial.dot([(1, self, other)])

    def __mod__(self, modulus: int) -> "Polynomial[Variable]":
        return Polynomial({monomial: coefficient % modulus for monomial, coefficient in self.terms.items()})

    def substitute(self, image: Callable[[Variable], "Polynomial[Variable]"]) -> "Polynomial[Variable]":
        total: Polynomial[Variable] = Polynomial({})
        for monomial, coefficient in self.terms.items():
            total += prod(map(image, monomial), start=Polynomial({(): coefficient}))
        return total
