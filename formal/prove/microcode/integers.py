"""Long integers: their sums, the points of their transforms, and CNT's rows."""

from functools import partial

from ..proof import Failure
from .core import Core
from .facts import Facts
from .library import Claim, Kernel, modulus
from .numbers import Number
from .words import ZERO, Word


def zeroes(size: str, kernel: Kernel) -> None:
    Core(kernel).expect({}, {"z": [ZERO] * kernel.layout[size]})


def add_product(kernel: Kernel) -> None:
    """Like every sum into a span or a tail, it is modulo that one's range."""
    core, span = Core(kernel), kernel.layout["span"]
    facts = Facts(core.words)
    x, y, z = (facts.unknown(count) for count in (kernel.layout["chunk"], 1, span))
    core.expect({"x": x.columns, "y": y.columns, "z": z.columns}, {"z": facts.low(z + x * y, span).columns})


def add_short(source: str, short: str, target: str, long: str, kernel: Kernel) -> None:
    core, size = Core(kernel), kernel.layout[long]
    facts = Facts(core.words)
    addend, total = facts.unknown(kernel.layout[short]), facts.unknown(size)
    core.expect({source: addend.columns, target: total.columns}, {target: facts.low(total + addend, size).columns})


def add_coefficients(kernel: Kernel) -> None:
    """Each coefficient is the integer below p q with the residues a and b."""
    p, q = (modulus(limbs, kernel.width) for limbs in kernel.layout["primes"])
    core, count = Core(kernel), kernel.layout["chunk_digits"]
    facts, x, y = Facts(core.words), core.words.below(p, count), core.words.below(q, count)
    total = z = facts.unknown(kernel.layout["span"])
    for k in facts.each(count):
        a, h = facts.number([x[k]]), facts.number([core.words.element((y[k] - x[k]) * pow(p, -1, q))])
        coefficient = a + h * p
        facts.show(coefficient < p * q)
        if core.words.p != q or core.words.residue(coefficient.columns[0] - y[k]) != ZERO:
            raise Failure("a coefficient does not have its second residue")
        total = facts.number((total + facts.exactly(coefficient, 2) * 2 ** (k * kernel.layout["digit_bits"])).columns)
    core.expect({"x": x, "y": y, "z": z.columns}, {"z": facts.low(total, kernel.layout["span"]).columns})


def multiply(accumulates: bool, kernel: Kernel) -> None:
    core = Core(kernel)
    x, y, z = (core.elements(kernel.layout["strip"]) for _ in "xyz")
    points = [core.words.element(a * b * core.over_radix + c * accumulates) for a, b, c in zip(x, y, z, strict=True)]
    core.expect({"x": x, "y": y} | ({"z": z} if accumulates else {}), {"z": points})


def rescale(kernel: Kernel) -> None:
    core = Core(kernel)
    z = core.elements(kernel.layout["strip"])
    core.expect({"z": z}, {"z": [core.montgomery(word) for word in z]})


def form(kernel: Kernel) -> None:
    core, n = Core(kernel), kernel.layout["form_sizes"][kernel.variant]
    u, v, matrix = core.elements(n), core.elements(n), core.elements(n * n)
    total = Word.dot((1, u[i] * v[j], matrix[i * n + j]) for i in range(n) for j in range(n))
    core.expect({"x": u + v, "y": matrix}, {"z": [core.words.element(total)]})


class Band:
    """Rows, each with a seed of 256 bits and a multiplier."""

    def __init__(self, kernel: Kernel) -> None:
        self.core, self.layout = Core(kernel), kernel.layout
        self.facts, self.rows = Facts(self.core.words), kernel.layout["band"]
        if kernel.modulus != 2**256 - kernel.layout["deficit"]:
            raise Failure("the generators have another modulus")
        self.size = -(-kernel.layout["multiplier_bits"][kernel.variant] // kernel.width)
        self.seeds = self.core.words.below(2**256, self.rows)
        self.multipliers = [self.facts.unknown(self.size) for _ in range(self.rows)]
        planes = (multiplier.columns[k] for k in range(self.size) for multiplier in self.multipliers)
        self.core.load(kernel.layout["parameters"], [*self.seeds, *planes])

    def step(self, generators: list[Word]) -> list[Word]:
        words, factor = self.core.words, pow(2, -self.layout["step_bits"], self.core.words.p)
        return [words.element((g * g + seed) * factor) for g, seed in zip(generators, self.seeds, strict=True)]

    def sum(self, rows: list[Number], count: int) -> tuple[list[Word], list[Word], list[Word], list[Word]]:
        """So many words and the window, before and after. Nothing is lost of their sum with the rows' multiples."""
        facts = self.facts
        strip = [facts.unknown(1) for _ in range(count)]
        window = first = facts.unknown(self.size + 1)
        rest, words, total = rows, [], facts.constant(0)
        for i, word in enumerate(strip):
            parts = [facts.divide(row, 1) if i + 1 < count else (row, facts.exactly(row, 1)) for row in rest]
            rest, column = [part[0] for part in parts], [part[1] for part in parts]
            window, low = facts.divide(sum(map(Number.__mul__, column, self.multipliers), word + window), 1)
            window, total = facts.exactly(window, self.size + 1), total + (low - word) * facts.base**i
            words += low.columns
        facts.show_equal(total + window * facts.base**count, sum(map(Number.__mul__, rows, self.multipliers), first))
        return [word.columns[0] for word in strip], first.columns, words, window.columns


def start(kernel: Kernel) -> None:
    band = Band(kernel)
    x = band.core.elements(1)
    generators = x * band.rows
    for _ in range(kernel.layout["discarded"]):
        generators = band.step(generators)
    band.core.expect({"x": x}, {"z": generators})


def generated(kernel: Kernel) -> None:
    band = Band(kernel)
    before = generators = band.core.elements(band.rows)
    rows = [band.facts.constant(0)] * band.rows
    for bit in range(0, kernel.layout["strip_bits"], 256):
        generators = band.step(generators)
        rows = [row + band.facts.number([g]) * 2**bit for row, g in zip(rows, generators, strict=True)]
    y, window, next_y, next_window = band.sum(rows, kernel.layout["strip_bits"] // kernel.width)
    band.core.expect({"y": y, "z": before + window}, {"y": next_y, "z": generators + next_window})


def given(kernel: Kernel) -> None:
    band = Band(kernel)
    rows = [band.facts.unknown(1) for _ in range(band.rows)]
    y, window, next_y, next_window = band.sum(rows, 1)
    band.core.expect({"x": [row.columns[0] for row in rows], "y": y, "z": window}, {"y": next_y, "z": next_window})


CLAIMS: dict[str, Claim] = {
    "clear": partial(zeroes, "cleared"),
    "add_product": add_product,
    "add_coefficients": add_coefficients,
    "add_carry": partial(add_short, "x", "tail", "z", "span"),
    "multiply": partial(multiply, False),
    "multiply_add": partial(multiply, True),
    "rescale": rescale,
    "form": form,
    "open": partial(zeroes, "window"),
    "start": start,
    "close": partial(add_short, "z", "window", "y", "tail"),
    "generated": generated,
    "given": given,
}
