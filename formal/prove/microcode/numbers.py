"""Integers of many words. Each is written twice: whole, for reasoning, and in columns, as a core sums it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from .words import ZERO, Word


@dataclass(frozen=True)
class AtLeastZero:
    """An inequality, which may or may not hold."""

    value: Word


class Number:
    """Its value is the sum of each column times its power of the base."""

    def __init__(self, base: int, value: Word, columns: Callable[[], Sequence[Word]]) -> None:
        self.base, self.value, self._columns = base, value, columns

    @cached_property
    def columns(self) -> list[Word]:
        """If the number was loaded or cut, these are its words."""
        return list(self._columns())

    def _number(self, other: "Number | int") -> "Number":
        return other if isinstance(other, Number) else constant(self.base, other)

    def __add__(self, other: "Number | int") -> "Number":
        that = self._number(other)

        def columns() -> list[Word]:
            return [a + b for a, b in zip_longest(self.columns, that.columns, fillvalue=ZERO)]

        return Number(self.base, self.value + that.value, columns)

    def __mul__(self, other: "Number | int") -> "Number":
        that = self._number(other)

        def columns() -> list[Word]:
            products: list[list[tuple[int, Word, Word]]] = [[] for _ in self.columns + that.columns]
            for j, b in enumerate(that.columns):
                for i, a in enumerate(self.columns if b.terms else []):
                    products[i + j].append((1, a, b))
            return [Word.dot(column) for column in products]

        return Number(self.base, self.value * that.value, columns)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: "Number | int") -> "Number":
        return self + other * -1

    def __rsub__(self, other: int) -> "Number":
        return self * -1 + other

    def __le__(self, other: "Number | int") -> AtLeastZero:
        return AtLeastZero((other - self).value)

    def __ge__(self, other: "Number | int") -> AtLeastZero:
        return AtLeastZero((self - other).value)

    def __lt__(self, other: "Number | int") -> AtLeastZero:
        return self + 1 <= other

    def __gt__(self, other: "Number | int") -> AtLeastZero:
        return self - 1 >= other


def constant(base: int, value: int) -> Number:
    def columns() -> list[Word]:
        rest, found = abs(value), []
        while rest:
            rest, word = divmod(rest, base)
            found.append(Word.of(word if value > 0 else -word))
        return found

    return Number(base, Word.of(value), columns)
