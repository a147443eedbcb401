"""Turns a netlist without registers into z3's terms over the integers, in which a wide adder is one sum."""

from functools import cache
from itertools import groupby
from typing import Any

import z3

from .proof import Failure
from .rewriting import ARITHMETIC, Net

#: A product, of which a lemma knows only what it states. That keeps the rest linear.
product = z3.Function("product_of", z3.IntSort(), z3.IntSort(), z3.IntSort())


class Terms:
    def __init__(self, module: dict[str, Any]) -> None:
        """`module` comes from `write_json`. Each input port becomes the variable of its name."""
        self.module = module
        inputs = {name: port["bits"] for name, port in module["ports"].items() if port["direction"] == "input"}
        self.words = inputs | {name: cell["connections"]["Y"] for name, cell in module["cells"].items()}
        self.drivers = {net: (name, bit) for name, nets in self.words.items() for bit, net in enumerate(nets)}
        self.ranges = [z3.And(z3.Int(name) >= 0, z3.Int(name) < 1 << len(nets)) for name, nets in inputs.items()]
        self.word = cache(self._word)

    def port(self, name: str) -> z3.ArithRef:
        return self._number(self.module["ports"][name]["bits"])

    def _word(self, name: str) -> z3.ArithRef:
        if not (cell := self.module["cells"].get(name)):
            return z3.Int(name)
        kind, ports, size = cell["type"], cell["connections"], 1 << len(self.words[name])
        if any(int(value, 2) for key, value in cell["parameters"].items() if key.endswith("_SIGNED")):
            raise Failure(f"the cell {name} is signed")
        if kind == "$xor" and len(set(ports["A"])) == 1:
            return z3.If(
                self._number(ports["A"][:1]) == 1, size - 1 - self._number(ports["B"]), self._number(ports["B"])
            )
        a, b = self._number(ports["A"]), self._number(ports.get("B", []))
        if kind == "$mux":
            return z3.If(self._number(ports["S"]) == 1, b, a)
        if kind == "$mul":
            return product(a, b) % size
        if kind in ("$add", "$sub") and max(len(ports["A"]), len(ports["B"])) <= len(ports["Y"]):
            exact = ARITHMETIC[kind](a, b)
            return z3.If(exact < 0, exact + size, z3.If(exact >= size, exact - size, exact))
        raise Failure(f"there is no rule for the cell {kind}")

    def _number(self, nets: list[Net]) -> z3.ArithRef:
        """Adjacent bits of one word are taken as one field."""

        def origin(place: tuple[int, Net]) -> tuple[str, int]:
            position, net = place
            name, bit = ("", 0) if isinstance(net, str) else self.drivers[net]
            return name, bit - position

        total = z3.IntVal(0)
        for (name, shift), run in groupby(enumerate(nets), origin):
            (start, first), *rest = run
            if name:
                low, length, word = start + shift, 1 + len(rest), self.word(name)
                field = word / (1 << low) if low else word
                total += (field % (1 << length) if low + length < len(self.words[name]) else field) * (1 << start)
            else:
                total += int(first) << start
        return z3.simplify(total)
