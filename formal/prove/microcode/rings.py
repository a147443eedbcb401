"""Arithmetic modulo n or n^2, for every odd n that does not start with 128 ones, and operands of any value."""

from collections.abc import Sequence
from functools import partial

from .core import Core
from .facts import Facts
from .library import Claim, Kernel
from .numbers import Number
from .words import Word

#: One digit, or two.
Element = Sequence[Number]


def words(element: Element) -> list[Word]:
    return [word for digit in element for word in digit.columns]


class Ring:
    """With B for a word's range, n has h words, and R is B^(h + 1)."""

    def __init__(self, kernel: Kernel) -> None:
        self.core, self.layout = Core(kernel), kernel.layout
        self.facts = facts = Facts(self.core.words)
        self.h, self.digits = h, _ = kernel.layout["words"], kernel.layout["digits"]
        self.limit, self.radix = facts.base**h, facts.base ** (h + 1)
        example = self.core.words.random.randrange(self.limit // 4, self.limit // 2) | 1
        inverse = pow(-example, -1, self.radix)
        self.n, self.inverse = facts.unknown(h, example), facts.unknown(h + 1, inverse)
        #: Zero, since the inverse is -1/n modulo R.
        self.excess = self.n * self.inverse + 1 - facts.unknown(h, (example * inverse + 1) // self.radix) * self.radix
        facts.assume(self.n >= 1, self.n < self.limit - (self.limit >> 128), self.excess >= 0, self.excess <= 0)
        self.core.load(self.layout["modulus"], [*self.n.columns, Word.of(0)])
        self.core.load(self.layout["inverse"], self.inverse.columns)

    def element(self) -> Element:
        return [self.facts.unknown(self.h) for _ in range(self.digits)]

    def integer(self, element: Element) -> Number:
        return element[0] + self.n * sum(element[1:])

    def reduce(self, total: Number, debt: Number | None) -> tuple[Number, Number]:
        """z and q, with z R = total - debt + q n. So z is below total / R + n, and that fits a digit."""
        facts, h, n, radix, lent = self.facts, self.h, self.n, self.radix, int(debt is not None)
        above, below = facts.sever(total, h + 1)
        carry, residue = facts.divide(below - (debt or 0) + lent * radix, h + 1)
        top, _ = facts.sever(residue, h)
        q = facts.low(residue * self.inverse, h + 1)
        kept, _ = facts.sever(q * n, h - 1)
        facts.multiply(q < radix, n >= 0)

        rounded = kept * facts.base ** (h - 1) + (top + h + 2) * self.limit
        z, _ = facts.divide(rounded + (facts.exactly(carry, 2) - lent + above) * radix, h + 1)
        facts.show_equal(z * radix, total - (debt or 0) + q * n, using=[(self.excess, residue * -1)])
        facts.show(z * radix < total + n * radix)
        return facts.exactly(z, h), q

    def divided(self, sums: Element, debt: Number | None = None) -> Element:
        """An element that is congruent to these digits over R, modulo n or n^2."""
        low, q = self.reduce(sums[0], debt)
        if self.digits == 1:
            return [low]
        high, next_q = self.reduce(sums[1], q)
        zero = high * self.radix - (sums[1] - q + next_q * self.n)
        multiple = self.integer([low, high]) * self.radix - self.integer(sums)
        self.facts.show_equal(multiple, next_q * self.n * self.n, using=[(zero, self.n)])
        return [low, high]

    def product(self, x: Element, y: Element) -> Element:
        """x y / R. With two digits, the product of the high ones is a multiple of n^2."""
        return self.divided([x[0] * y[0], *(x[0] * b + a * y[0] for a, b in zip(x[1:], y[1:], strict=True))])

    def expect(self, x: Element, y: Element | None, z: Element) -> None:
        """Also where the result takes the place of an operand."""
        given = {"x": words(x)} | ({"y": words(y)} if y else {})
        for same in ({}, *({"z": base} for base in given)):
            self.core.expect(given, {"z": words(z)}, **same)


def multiply(kernel: Kernel) -> None:
    ring = Ring(kernel)
    x, y = ring.element(), ring.element()
    ring.expect(x, y, ring.product(x, y))
    ring.core.expect({"x": words(x)}, {"z": words(ring.product(x, x))}, y="x", z="x")


def square(kernel: Kernel) -> None:
    ring = Ring(kernel)
    x = ring.element()
    ring.expect(x, None, ring.product(x, x))


def add(kernel: Kernel) -> None:
    """Each digit's sum loses n if it reaches n, and then carries. A sum below 2n ends below n."""
    for is_small, is_double in ((False, False), (True, False), (False, True)):
        ring = Ring(kernel)
        facts, n, z = ring.facts, ring.n, []
        x, y = ([facts.unknown(ring.h, ring.limit // 5 + i) for i in range(ring.digits)] for _ in "xy")
        carry = facts.constant(0)
        for a, b in zip(x, x if is_double else y, strict=True):
            facts.assume(a + b + 1 < n + (n if is_small else ring.limit))
            total = a + b + carry
            carry = facts.exactly(facts.divide(total - n + ring.limit, ring.h)[0], 1)
            facts.show_bit(carry, n)
            z.append(facts.exactly(total - carry * n, ring.h))
            facts.show(z[-1] < (n if is_small else ring.limit))
        if is_double:
            ring.core.expect({"x": words(x)}, {"z": words(z)}, y="x", z="x")
        else:
            ring.expect(x, y, z)


def copy(kernel: Kernel) -> None:
    ring = Ring(kernel)
    x = ring.element()
    ring.expect(x, None, x)


def import_(kernel: Kernel) -> None:
    """The integer's low half times the element R^2, plus any high half times the element B^h R^2, over R."""
    ring = Ring(kernel)
    x, radix, shift = ring.element(), ring.element(), ring.element()
    if ring.digits == 1:
        ring.core.load(ring.layout["radix"], words(radix))
        return ring.expect(x, None, ring.product(x, radix))
    ring.core.load(ring.layout["shift"], words([shift[0], radix[0], shift[1], radix[1]]))
    sums = [x[0] * a + x[1] * b for a, b in zip(radix, shift, strict=True)]
    ring.expect(x, None, ring.divided(sums, ring.facts.constant(0)))


def join(kernel: Kernel) -> None:
    ring = Ring(kernel)
    x = ring.element()
    ring.expect(x, None, [ring.facts.exactly(ring.integer(x), ring.digits * ring.h)])


def refine(kernel: Kernel) -> None:
    """The error 1 + n z is the square of 1 + n x, modulo R."""
    ring = Ring(kernel)
    facts, n, count = ring.facts, ring.n, ring.h + 1
    x = facts.unknown(count)
    z = facts.low(facts.low(facts.low(x * n, count) + 2, count) * x, count)
    facts.show_multiple(1 + n * z - (1 + n * x) * (1 + n * x), ring.radix)
    ring.expect([x], None, [z])


def step(squarings: int, kernel: Kernel) -> None:
    """For each value of the word's top bits, which leave it: z squared so often, times that element of the table."""
    ring = Ring(kernel)
    core, size = ring.core, kernel.layout["table"]
    before = total = ring.element()
    for _ in range(squarings):
        total = ring.product(total, total)
    chosen, others = ring.element(), [core.words.below(core.words.base, ring.digits * ring.h) for _ in range(size - 1)]
    total, part = ring.product(total, chosen), core.words.base // size
    (rest,) = core.words.below(part, 1)
    for bits in range(size):
        table = [word for element in (*others[:bits], words(chosen), *others[bits:]) for word in element]
        given = {"x": [Word.of(bits * part) + rest], "y": table, "z": words(before)}
        core.expect(given, {"x": [rest * size], "z": words(total)})


CLAIMS: dict[str, Claim] = {
    "Multiply": multiply,
    "Square": square,
    "Add": add,
    "Copy": copy,
    "Import": import_,
    "Join": join,
    "Refine": refine,
    "Window": partial(step, 4),
    "Joint": partial(step, 1),
    "Lookup": partial(step, 0),
}
