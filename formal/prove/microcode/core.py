"""Runs a kernel on symbolic words. Every operand must be within the datapath's contract, for all their values."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from ..proof import Failure
from .library import DATA_WORDS, Kernel, Operand
from .words import ZERO, Word, Words

#: Runs of words, by the base at which each starts.
Arguments = Mapping[str, Sequence[Word]]


class Core:
    def __init__(self, kernel: Kernel, p: int | None = None) -> None:
        self.kernel, self.words = kernel, Words(kernel.width, kernel.modulus if p is None else p)
        #: What every run finds: the constants, and the parameters that a claim has loaded.
        self.loaded: dict[int, Word] = {at: Word.of(value) for at, value in enumerate(kernel.constants)}

    @cached_property
    def over_radix(self) -> int:
        return pow(self.words.radix, -1, self.words.p)

    def elements(self, count: int) -> list[Word]:
        return self.words.below(self.words.p, count)

    def montgomery(self, value: Word) -> Word:
        return self.words.element(value * self.words.radix)

    def load(self, address: int, words: Sequence[Word]) -> None:
        self.loaded |= enumerate(words, address)

    def expect(self, given: Arguments, results: Arguments, **same: str) -> None:
        """Checks that the kernel leaves these words. With z="x", z is at the address of x."""
        bases, end = {"absolute": 0}, self.kernel.reserved
        for base in "xyz":
            bases[base] = bases[same[base]] if base in same else end
            end += 0 if base in same else max(len(given.get(base, ())), len(results.get(base, ())))
        if end > DATA_WORDS:
            raise Failure("the arguments do not fit")
        memory = self.loaded | {bases[base] + i: word for base, run in given.items() for i, word in enumerate(run)}
        self._run(memory, bases)
        for base, run in results.items():
            for i, expected in enumerate(run):
                if not self._is_same(memory.get(bases[base] + i), expected):
                    raise Failure(f"{base}[{i}] is not what the formula gives")

    def _is_same(self, found: Word | None, expected: Word) -> bool:
        words = self.words
        if found is None or found == expected:
            return found is not None
        return words.is_element(found) and words.is_element(expected) and words.residue(found - expected) == ZERO

    def _run(self, memory: dict[int, Word], bases: dict[str, int]) -> None:
        def address(operand: Operand) -> int:
            return (bases[operand[0]] + operand[1]) % DATA_WORDS

        carry, products = ZERO, []
        for operation, scale, dst, a, b in self.kernel.steps:
            x, y = memory.get(address(a)), memory.get(address(b))
            if x is None or y is None:
                raise Failure("it reads a word that has no value")
            if operation in ("add", "sub"):
                memory[address(dst)] = self._add(x, y) if operation == "add" else self._subtract(x, y)
                continue
            products.append((scale, x, y))
            if operation != "keep":
                total, products = Word.dot(products) + carry, []
                carry, word = (ZERO, self._reduce(total)) if operation == "reduce" else self.words.split(total)
                memory[address(dst)], carry = word, carry if operation == "shift" else ZERO

    def _add(self, x: Word, y: Word) -> Word:
        return self._element(x + y, 0, 2, "add")

    def _subtract(self, x: Word, y: Word) -> Word:
        """A difference that cannot be negative needs no modulus."""
        return x - y if self.words.bounds(x - y)[0] >= 0 else self._element(x - y, -1, 1, "sub")

    def _reduce(self, total: Word) -> Word:
        return self._element(total, -self.words.radix, self.words.radix, "reduce", self.over_radix)

    def _element(self, value: Word, least: int, limit: int, name: str, factor: int = 1) -> Word:
        """The instruction's contract is that the value lies between these multiples of p."""
        low, high = self.words.bounds(value)
        if low < least * self.words.p or high >= limit * self.words.p:
            raise Failure(f"the operands of `{name}` may be out of range")
        return self.words.element(value * factor)
