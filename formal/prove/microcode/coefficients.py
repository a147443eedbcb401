"""From coefficients modulo any q to a transform's residues, and back. B is a word's range."""

from collections.abc import Callable, Sequence
from functools import partial

from .core import Core
from .facts import Facts
from .library import Claim, Kernel
from .numbers import Number
from .transform import Field, in_each_field
from .words import Word


class Ring:
    def __init__(self, core: Core) -> None:
        self.core, self.facts, self.layout = core, Facts(core.words), core.kernel.layout["lattice"]
        self.base, self.size, self.lanes = self.facts.base, self.layout["words"], self.layout["lanes"]
        self.limit = self.base**self.size
        self.q = self.parameter("modulus", core.words.random.randrange(self.limit >> 12, self.limit >> 8))
        self.facts.assume(self.q >= 2)

    def example(self, number: Number) -> int:
        return self.core.words.example(number.value)

    def length(self, name: str) -> int:
        return int(self.layout["parameters"][name]["end"] - self.layout["parameters"][name]["start"])

    def load(self, name: str, words: Sequence[Word]) -> None:
        self.core.load(self.layout["shared"] + self.layout["parameters"][name]["start"], words)

    def parameter(self, name: str, example: int) -> Number:
        number = self.facts.unknown(self.length(name), example)
        self.load(name, number.columns)
        return number

    def rounded_up(self, name: str, dividend: Number) -> Number:
        """The parameter that is dividend / q, rounded up."""
        quotient = self.parameter(name, -(-self.example(dividend) // self.example(self.q)))
        self.facts.assume(quotient * self.q >= dividend, quotient * self.q < dividend + self.q)
        return quotient

    def reciprocal(self, name: str) -> Number:
        return self.rounded_up(name, self.facts.constant(self.base ** self.length(name)))

    def coefficient(self) -> Number:
        value = self.facts.unknown(self.size, self.core.words.random.randrange(self.example(self.q)))
        self.facts.assume(value < self.q)
        return value


def planes(coefficients: Sequence[Number]) -> list[Word]:
    """Their low words, then their next words."""
    return [word for plane in zip(*(value.columns for value in coefficients), strict=True) for word in plane]


def together(coefficients: Sequence[Number]) -> list[Word]:
    return [word for value in coefficients for word in value.columns]


def expect_map(core: Core, given: dict[str, list[Word]], results: list[Word]) -> None:
    for same in ({}, {"z": "x"}):
        core.expect(given, {"z": results}, **same)


def modulo(facts: Facts, value: Number, divisor: Number, reciprocal: Number) -> Number:
    """The remainder, given a reciprocal that is rounded up, and as long as the value and the divisor together."""
    size, point = len(divisor.columns), facts.base ** len(reciprocal.columns)
    quotient, fraction = facts.divide(value * reciprocal, len(reciprocal.columns))
    remainder, error = value - quotient * divisor, reciprocal * divisor - point
    for claim in (fraction >= 0, fraction < point):
        facts.multiply(claim, divisor >= 0)
    for claim in (value >= 0, value < facts.base ** len(value.columns)):
        facts.multiply(claim, error >= 0)
    facts.show(remainder >= 0, remainder < divisor)
    result = facts.low(value - facts.low(quotient, size) * divisor, size)
    facts.show_equal(result, remainder)
    return result


def lift(field: Field) -> None:
    """The representative in (-q/2, q/2], times a factor that the lane gives."""
    ring, (factor,) = Ring(field), field.elements(1)
    facts, q = ring.facts, ring.q
    threshold = ring.parameter("threshold", ring.limit - ring.example(q) // 2 - 1)
    half = ring.limit - 1 - threshold
    facts.assume(2 * half <= q, q <= 2 * half + 1)
    field.load(field.layout["lane"], [field.montgomery(factor * ring.base**i) for i in range(ring.size)])
    values, results = [], []
    for _ in facts.each(ring.layout["group"]):
        values.append(ring.coefficient())
        is_negative = facts.exactly(facts.divide(values[-1] + threshold, ring.size)[0], 1)
        facts.show_bit(is_negative, q)
        centred = values[-1] - is_negative * q
        facts.show(2 * centred > 0 - q, 2 * centred <= q)
        results.append(field.sum([(column, factor * ring.base**i) for i, column in enumerate(centred.columns)]))
    apart = {base: [value.columns[i] for value in values] for i, base in enumerate("xy"[: ring.size])}
    expect_map(field, apart if field.layout["to_points"] else {"x": together(values)}, results)


def digit(field: Field) -> None:
    """For x = (high * radix + d) * place + low, it is d less the lane's offset. Both radix and place divide B."""
    facts, base, (offset,) = Facts(field.words), field.words.base, field.elements(1)
    place, lifted = facts.unknown(1, 1 << 64), facts.unknown(1, base >> 128)
    radix = facts.number([field.words.variable(1, base // 2, 1 << 64)])
    whole = lifted * radix * place - base
    facts.assume(whole >= 0, whole <= 0, lifted >= 1)
    field.load(field.layout["lane"], [*lifted.columns, *radix.columns, offset])
    values, results = [], []
    for _ in facts.each(field.layout["lattice"]["group"]):
        x, high, d, low = (facts.unknown(1, example) for example in (3 << 128 | 5 << 64 | 7, 3, 5, 7))
        rest = d * place + low
        apart = x - high * radix * place - rest
        facts.assume(apart >= 0, apart <= 0, d < radix, low < place)
        for claim in (d >= 0, d < radix):
            facts.multiply(claim, place >= 0)
        for claim in (rest >= 0, rest < radix * place):
            facts.multiply(claim, lifted >= 0)
        top = facts.low(x * lifted, 1)
        facts.show_equal(top, rest * lifted, using=[(apart, lifted), (whole, high)])
        facts.multiply(lifted >= 1, radix >= 1)
        for claim in (low >= 0, low < place):
            facts.multiply(claim, lifted * radix >= 0)
        found = facts.exactly(facts.divide(top * radix, 1)[0], 1)
        facts.show_equal(found, d, using=[(top - rest * lifted, radix), (whole, d)])
        values += x.columns
        results.append(field.words.element(found.columns[0] - offset))
    expect_map(field, {"x": values}, results)


def remainder(kernel: Kernel) -> None:
    core = Core(kernel)
    facts, point, example = Facts(core.words), core.words.base**2, (1 << 61) - 1
    divisor, reciprocal = facts.unknown(1, example), facts.unknown(2, -(-point // example))
    facts.assume(reciprocal * divisor >= point, reciprocal * divisor < point + divisor)
    core.load(kernel.layout["lane"], reciprocal.columns + divisor.columns)
    values, results = [], []
    for _ in facts.each(kernel.layout["lattice"]["group"]):
        values.append(facts.unknown(1))
        results.append(modulo(facts, values[-1], divisor, reciprocal))
    expect_map(core, {"x": together(values)}, together(results))


def join(ring: Ring, finish: Callable[[Number], Number]) -> None:
    """The residues' weighted sum is v modulo the primes' product. It finishes v + offset, for |v| <= offset."""
    core, facts, lanes, base = ring.core, ring.facts, ring.lanes, ring.base
    weights = core.kernel.integers(ring.layout["weights"], ring.length("weights") // lanes)
    (product,) = core.kernel.integers(ring.layout["product"], lanes)
    for name in ("weights", "product"):
        ring.load(name, [Word.of(word) for word in core.kernel.integers(ring.layout[name])])
    offset = ring.parameter("offset", base**lanes // 8)
    facts.assume(offset <= base**lanes // 4)
    residues, results = [], []
    for _ in facts.each(ring.layout["share"]):
        # These stand for a small v.
        own = [facts.number([core.words.variable(0, product // weight - 1, 0)]) for weight in weights]
        weighted, total = (sum(map(Number.__mul__, own, by), facts.constant(0)) for by in (weights, [1] * lanes))
        v = weighted - facts.unknown(1, 0) * product
        facts.assume(v <= offset, 0 - v <= offset)
        nearest = facts.exactly(facts.divide(total + base // 2, 1)[0], 1)
        facts.show_equal(weighted - nearest * product, v)
        residues.append(own)
        results.append(finish(facts.exactly(weighted - nearest * product + offset, lanes)))
    given = [word for lane in zip(*residues, strict=True) for word in together(lane)]
    core.expect({"x": given}, {"x": planes(results)})


def reduce(kernel: Kernel) -> None:
    ring = Ring(Core(kernel))
    reciprocal = ring.reciprocal("reciprocal")
    join(ring, lambda x: modulo(ring.facts, x, ring.q, reciprocal))


def round_(kernel: Kernel) -> None:
    """The integer nearest to t x / q, plus the correction, modulo q. That sum must fit a word more than q."""
    ring = Ring(Core(kernel))
    facts, q, places = ring.facts, ring.q, ring.lanes + ring.size
    # The examples keep the scaled value short.
    t, point = facts.unknown(1, int(ring.lanes <= 2 * ring.size) * 3), ring.base**places
    ratio, correction = ring.rounded_up("ratio", t * point), ring.parameter("correction", 5)
    reciprocal, error = ring.reciprocal("short_reciprocal"), ratio * q - t * point

    def finish(x: Number) -> Number:
        _, dropped = facts.sever(x * ratio, max(ring.lanes - 2, 0))
        scaled, fraction = facts.divide(x * ratio - dropped + point // 2 + correction * point, places)
        for claim in (fraction >= 0, fraction < point, dropped >= 0, dropped < ring.base**ring.lanes // 2):
            facts.multiply(claim, q >= 0)
        for claim in (x >= 0, x <= ring.base**ring.lanes // 2):
            facts.multiply(claim, error >= 0)
        distance = t * x - (scaled - correction) * q
        facts.show(2 * distance <= q, 0 - q <= 2 * distance)
        facts.assume(scaled < ring.limit * ring.base)
        return modulo(facts, facts.exactly(scaled, ring.size + 1), q, reciprocal)

    join(ring, finish)


def add(in_planes: bool, kernel: Kernel) -> None:
    ring = Ring(Core(kernel))
    facts, q = ring.facts, ring.q
    negated = ring.parameter("negated", ring.limit - ring.example(q))
    facts.assume(negated + q >= ring.limit, negated + q <= ring.limit)
    rows = []
    for _ in facts.each(ring.layout["summands"]):
        a, b = ring.coefficient(), ring.coefficient()
        reaches = facts.exactly(facts.divide(a + b + negated, ring.size)[0], 1)
        facts.show_bit(reaches, q)
        total = facts.exactly(a + b - reaches * q, ring.size)
        facts.show(total < q)
        rows.append((a, b, total))
    x, y, z = (planes(own) if in_planes else together(own) for own in zip(*rows, strict=True))
    ring.core.expect({"x": x, "y": y}, {"x": z})


CLAIMS: dict[str, Claim] = {
    "Lift": partial(in_each_field, lift),
    "Digit": partial(in_each_field, digit),
    "Remainder": remainder,
    "Reduce": reduce,
    "Round": round_,
    "Add": partial(add, True),
    "AddFactors": partial(add, False),
}
