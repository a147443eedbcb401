"""The guards of the kernels' proofs, on kernels small enough to check by eye."""

import unittest

from prove.microcode.core import Core
from prove.microcode.facts import Facts
from prove.microcode.library import Kernel, Step
from prove.microcode.words import Words
from prove.proof import Failure

X, Y, Z = (("x", 0), ("y", 0), ("z", 0))
P = 2**255 - 19


def core(*steps: Step) -> Core:
    return Core(Kernel("any", 0, steps, 256, P, (), 0, {}))


class Execution(unittest.TestCase):
    def test_a_product_has_both_its_words(self) -> None:
        for carrying, holds in (("shift", True), ("flush", False)):
            own = core(Step(carrying, 1, Z, X, Y), Step("flush", 0, ("z", 1), X, Y))
            facts = Facts(own.words)
            x, y = facts.unknown(1), facts.unknown(1)
            arguments = {"x": x.columns, "y": y.columns}, {"z": facts.exactly(x * y, 2).columns}
            if holds:
                own.expect(*arguments)
            else:
                self.assertRaisesRegex(Failure, r"z\[1\]", own.expect, *arguments)

    def test_an_operand_must_be_in_range(self) -> None:
        for step in (Step("add", 0, Z, X, Y), Step("sub", 0, Z, X, Y), Step("reduce", 127, Z, X, Y)):
            with self.subTest(step.operation):
                own = core(step)
                own.expect({"x": own.elements(1), "y": own.elements(1)}, {})
                with self.assertRaisesRegex(Failure, "out of range"):
                    own.expect({base: own.words.below(2**256, 1) for base in "xy"}, {})

    def test_a_result_may_spoil_the_operand_whose_place_it_takes(self) -> None:
        own = core(Step("add", 0, Z, X, X), Step("add", 0, Z, Z, X))
        (x,) = own.elements(1)
        arguments = {"x": [x]}, {"z": [own.words.element(x * 3)]}
        own.expect(*arguments)
        self.assertRaisesRegex(Failure, "formula", own.expect, *arguments, z="x")


class Reasoning(unittest.TestCase):
    def setUp(self) -> None:
        self.facts = Facts(Words(256, P))
        self.x, self.y = self.facts.unknown(1, 2), self.facts.unknown(1, 3)

    def test_what_holds_for_the_example_alone_is_not_shown(self) -> None:
        self.assertRaisesRegex(Failure, "could not show", self.facts.show, self.x < self.y)
        self.assertRaisesRegex(Failure, "could not show", self.facts.exactly, self.x + self.y, 1)
        self.assertRaisesRegex(Failure, "could not show", self.facts.multiply, self.x >= 1, self.y >= 0)
        self.assertRaisesRegex(Failure, "could not show", self.facts.show_bit, self.y - self.x, self.x)
        self.assertRaisesRegex(Failure, "do not show", self.facts.show_multiple, self.x, 2)

    def test_an_assumption_needs_an_example(self) -> None:
        self.assertRaisesRegex(Failure, "contradicts", self.facts.assume, self.x > self.y)

    def test_a_product_of_facts_is_a_fact(self) -> None:
        self.facts.assume(self.x <= 5)
        self.assertRaises(Failure, self.facts.show, self.x * self.y <= 5 * self.y)
        self.facts.multiply(self.x <= 5, self.y >= 0)
        self.facts.show(self.x * self.y <= 5 * self.y)
