"""The number-theoretic transform, modulo each prime, for all words below it.

Node k of the tree is X^m - T[k]^2, and its children are X^(m/2) - T[k] and X^(m/2) + T[k]. Going down takes remainders.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import prod
from typing import Any

from ..proof import Failure
from .core import Core
from .library import Claim, Kernel, modulus
from .words import ONE, ZERO, Word


class Field(Core):
    """A core with one of the primes, and that prime's tables."""

    def __init__(self, kernel: Kernel, tables: dict[str, Any]) -> None:
        super().__init__(kernel, modulus(tables["modulus"], kernel.width))
        self.layout, self.tables, p = kernel.layout, tables, self.words.p
        # The deepest twiddle in the tables defines all others, since T[2k]^2 = T[k].
        rows = self.table(tables["rows"], self.layout["seed_words"])
        node = len(rows) // 2
        roots = [self.words.example(rows[node][2]) * self.over_radix % p]
        for _ in range((node * self.layout["row"] // 2).bit_length() - 1):
            roots.insert(0, roots[0] ** 2 % p)
        if roots[0] ** 2 % p != p - 1:
            raise Failure("T[1] is no square root of -1")
        self.twiddle: Callable[[int, int], int] = cache(
            lambda k, sign: pow(prod(root for bit, root in enumerate(roots) if k >> bit & 1), sign, p)
        )
        powers = [self.table(own, self.layout["block"])[0] for own in tables["powers"]]
        self.load(self.layout["powers"], powers[0] + powers[1])

    def table(self, limbs: list[int], size: int) -> list[list[Word]]:
        words: list[Word] = [Word.of(word) for word in self.kernel.integers(limbs)]
        return [words[at : at + size] for at in range(0, len(words), size)]

    def subtree(self, node: int, points: int, sign: int) -> list[Word]:
        """The twiddles, or with a sign of -1 their inverses, level by level."""
        nodes = (node * count + i for count in levels(points) for i in range(count))
        return [self.montgomery(Word.of(self.twiddle(k, sign))) for k in nodes]

    def slots(self) -> list[tuple[int, list[Word], list[Word]]]:
        """The node of every slot at every degree, with the seeds of its row and of its member of the team."""
        members = self.table(self.tables["members"], 4)
        rows = self.table(self.tables["rows"], self.layout["seed_words"])
        return [(len(members) * v + c, row, member) for v, row in enumerate(rows) for c, member in enumerate(members)]

    def sum(self, products: Sequence[tuple[Word, Word]]) -> Word:
        return self.words.element(Word.dot((1, a, b) for a, b in products))


def levels(points: int) -> list[int]:
    return [1 << level for level in range(points.bit_length() - 1)]


def powers(value: Word, count: int) -> list[Word]:
    found = [ONE]
    while len(found) < count:
        found.append(found[-1] * value)
    return found


def twiddles(field: Field) -> None:
    """The tables' seeds give g, g^2 and g^3 for a slot modulo X^128 - g, and its subtree in both directions."""
    layout, p = field.layout, field.words.p
    points, members = layout["slot"] // layout["block"], layout["row"] // layout["slot"]
    for node, row, member in field.slots():
        field.load(layout["seeds"], row)
        field.load(layout["lane"], member)
        fold = [field.montgomery(Word.of(pow(field.twiddle(node, 1), 2 * i, p))) for i in range(1, members)]
        field.expect({}, {"z": fold + field.subtree(node, points, 1) + field.subtree(node, points, -1)})
        if row[layout["unfold"] - layout["seeds"] :] != field.subtree(node // members, members, -1):
            raise Failure("a row's seeds do not unfold it")


def leaf_twiddles(field: Field) -> None:
    layout, inverse = field.layout, field.kernel.variant
    blocks, (table,) = layout["slot"] // layout["block"], field.table(field.tables["powers"][inverse], layout["slot"])
    for node, row, member in field.slots():
        field.load(layout["seeds"], row)
        field.load(layout["lane"], member)
        trees = (field.subtree(node * blocks + i, layout["block"], (-1) ** inverse) for i in range(blocks))
        field.expect({"x": table}, {"z": [word for tree in trees for word in tree]})


def butterflies(field: Field, points: int, stride: int, trees: int, inverse: bool) -> None:
    """For a subtree at any node. Its leaf j is modulo X^stride - r, where r is g T[j / 2] with the sign of (-1)^j.

    Down the tree, a leaf gets the sum of x[i] r^i. Up it, x[i] is the sum of each leaf over r^i, and g stands for 1/g.
    """
    given, results, factors, sign = [], [], [], -1 if inverse else 1
    for g in field.elements(trees):
        of_g = powers(g, points)
        for count in levels(points):
            factors += [field.montgomery(of_g[points // 2 // count] * field.twiddle(i, sign)) for i in range(count)]
        matrix = [powers(g * ((-1) ** j * field.twiddle(j // 2, sign)), points) for j in range(points)]
        x = field.elements(points * stride)
        given += x
        for row in zip(*matrix, strict=True) if inverse else matrix:
            results += [field.sum(list(zip(x[column::stride], row, strict=True))) for column in range(stride)]
    field.expect({"x": given, "y": factors}, {"x": results})


def split(inverse: bool, field: Field) -> None:
    butterflies(field, field.layout["slot"] // field.layout["block"], field.layout["block"], 1, inverse)


def unfold(field: Field) -> None:
    butterflies(field, field.layout["row"] // field.layout["slot"], field.layout["slot"], 1, True)


def leaves(field: Field) -> None:
    block = field.layout["block"]
    butterflies(field, block, 1, field.layout["slot"] // block, field.kernel.variant == 1)


def columns(inverse: bool, field: Field) -> None:
    rows = int(field.kernel.name.strip(")").split("(")[1]) // field.layout["row"]
    butterflies(field, rows, field.layout["tile"] // rows, 1, inverse)


def fold(field: Field) -> None:
    """The row modulo X^128 - g."""
    row, slot, (g,) = field.elements(field.layout["row"]), field.layout["slot"], field.elements(1)
    of_g = powers(g, len(row) // slot)
    field.load(field.layout["fold"], [field.montgomery(power) for power in of_g[1:]])
    field.expect({"x": row}, {"x": [field.sum(list(zip(row[i::slot], of_g, strict=True))) for i in range(slot)]})


def multiply(accumulates: bool, field: Field) -> None:
    """Point by point, or block by block modulo X^8 - w and X^8 + w, for each twiddle w of the last level."""
    slot, size = field.layout["slot"], 1 if field.layout["to_points"] else field.layout["block"]
    (x, y, z), last = (field.elements(slot) for _ in "xyz"), field.elements(slot // field.layout["block"] // 2)
    field.load(field.layout["forward"] + len(last) - 1, [field.montgomery(w) for w in last])
    results = []
    for at in range(slot):
        block, k = divmod(at, size)
        first, total = block * size, ZERO
        for i in range(size):
            wrap = ONE if i <= k else last[block // 2] * (-1) ** block
            total += x[first + i] * y[first + (k - i) % size] * wrap
        results.append(field.words.element(total * field.over_radix + z[at] * accumulates))
    field.expect({"x": x, "y": y} | ({"z": z} if accumulates else {}), {"z": results})


def scale(field: Field) -> None:
    x, (a, b) = field.elements(field.layout["tile"]), field.elements(2)
    field.load(field.layout["lane"], [a, b])
    field.expect({"x": x}, {"x": [field.words.element((word * a + b) * field.over_radix) for word in x]})


def add(field: Field) -> None:
    x, z = (field.elements(field.layout["slot"]) for _ in "xz")
    field.expect({"x": x, "z": z}, {"z": [field.words.element(a + b) for a, b in zip(x, z, strict=True)]})


def negate(field: Field) -> None:
    z = field.elements(field.layout["slot"])
    field.expect({"z": z}, {"z": [field.words.element(word * -1) for word in z]})


def in_each_field(claim: Callable[[Field], None], kernel: Kernel) -> None:
    for tables in kernel.layout["primes"]:
        claim(Field(kernel, tables))


IN_A_FIELD: dict[str, Callable[[Field], None]] = {
    "twiddles": twiddles,
    "leaf twiddles": leaf_twiddles,
    "fold": fold,
    "Split": partial(split, False),
    "Merge": partial(split, True),
    "Unfold": unfold,
    "leaves": leaves,
    "Columns": partial(columns, False),
    "InverseColumns": partial(columns, True),
    "Multiply": partial(multiply, False),
    "Accumulate": partial(multiply, True),
    "scale": scale,
    "add": add,
    "negate": negate,
}
CLAIMS: dict[str, Claim] = {name: partial(in_each_field, claim) for name, claim in IN_A_FIELD.items()}
