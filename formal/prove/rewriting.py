"""Evaluates a pipeline's Yosys netlist over polynomials, a word at a time.

Time starts at cycle 0 with every register unknown, and every input is unknown unless it is given. A value that
depends on anything unknown is an error. So a result holds whatever came before, and whatever else is in flight.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from .proof import Failure
from .quotients import Atom, Quotients, bounds, without_wraps

#: A net's number, or "0" or "1".
Net = int | str
LONGEST_LATENCY = 16
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {"$add": operator.add, "$sub": operator.sub, "$mul": operator.mul}


@dataclass(frozen=True, eq=False)
class Word:
    """An unsigned number that equals `value` and is at most `maximum`."""

    name: str
    value: Quotients
    maximum: int

    @staticmethod
    def variable(name: str, bits: int) -> "Word":
        return Word(name, Quotients.of(Atom(name, 0, (1 << bits) - 1)), (1 << bits) - 1)

    def above(self, position: int) -> Quotients:
        if self.maximum >> position == 0:
            return Quotients.of(0)
        return Quotients.of(Atom(self.name, position, self.maximum)) if position else self.value

    def field(self, low: int, bits: int) -> tuple[Quotients, int]:
        """Some adjacent bits and their maximum. Adjacent fields add up to the word, because the quotients cancel."""
        return self.above(low) - (self.above(low + bits) << bits), min(self.maximum >> low, (1 << bits) - 1)


#: A constant, a bit of a word, or None for an unknown.
Bit = int | tuple[Word, int] | None


class Evaluation:
    def __init__(
        self, module: dict[str, Any], inputs: dict[tuple[str, int], Word | int], products: dict[str, int]
    ) -> None:
        """`module` comes from `write_json`. `inputs` gives some input ports' values in some cycles.

        `products` has the latency of each module that is already shown to multiply.
        """
        self.module, self.products = module, products
        self.drivers = {
            net: (name, port, index)
            for name, cell in module["cells"].items()
            for port in ("Y", "Q", "io_z", "io_sum", "io_carries")
            for index, net in enumerate(cell["connections"].get(port, []))
        }
        self.words: dict[tuple[str, int], Word] = {}
        self.bits: dict[tuple[Net, int], Bit] = {
            (net, cycle): (value, index) if isinstance(value, Word) else value >> index & 1
            for (port, cycle), value in inputs.items()
            for index, net in enumerate(module["ports"][port]["bits"])
        }

    def signals(self, parts: list[tuple[str, int]]) -> Quotients:
        """The concatenation of named signals, lowest first, each in its own cycle."""
        nets = [(net, cycle) for name, cycle in parts for net in self.module["netnames"][name]["bits"]]
        return self._settle("result", *self._number([self._bit(*net) for net in nets]), len(nets)).value

    def latency(self, signal: str) -> int:
        """The first cycle in which a signal is known."""
        for cycle in range(LONGEST_LATENCY):
            with suppress(Failure):
                self.signals([(signal, cycle)])
                return cycle
        raise Failure(f"{signal} never follows from the inputs alone")

    def _bit(self, net: Net, cycle: int) -> Bit:
        if isinstance(net, str):
            return {"0": 0, "1": 1}.get(net)
        if (net, cycle) not in self.bits:
            self.bits[net, cycle] = self._drive(*self.drivers[net], cycle) if net in self.drivers else None
        return self.bits[net, cycle]

    def _drive(self, name: str, port: str, index: int, cycle: int) -> Bit:
        cell = self.module["cells"][name]
        kind, ports = cell["type"], cell["connections"]
        if kind == "$dff":
            if cycle == 0 or not int(cell["parameters"]["CLK_POLARITY"], 2):
                return None
            if ports["CLK"] != self.module["ports"]["aclk"]["bits"]:
                return None
            return self._bit(ports["D"][index], cycle - 1)
        if kind in self.products:
            is_clocked = ports["aclk"] == self.module["ports"]["aclk"]["bits"]
            return (self._operation(name, cycle - self.products[kind]), index) if is_clocked else None
        if kind in ARITHMETIC and not any(int(cell["parameters"][f"{side}_SIGNED"], 2) for side in "AB"):
            return self._operation(name, cycle), index
        if kind == "$not" and len(ports["A"]) == len(ports["Y"]):
            ones = (1 << len(ports["Y"])) - 1
            return self._defined(name, cycle, ones, lambda: Quotients.of(ones) - self._value(ports["A"], cycle)), index
        if kind.startswith("CarrySave"):
            return self._saved(name, port, cycle), index
        return None

    def _value(self, nets: list[Net], cycle: int) -> Quotients:
        return self._number([self._bit(net, cycle) for net in nets])[0]

    def _defined(self, name: str, cycle: int, maximum: int, value: Callable[[], Quotients]) -> Word:
        if (name, cycle) not in self.words:
            self.words[name, cycle] = Word(f"{name}/{cycle}", value(), maximum)
        return self.words[name, cycle]

    def _saved(self, name: str, port: str, cycle: int) -> Word:
        """The carries of a carry-save adder are some number, and its sum is the rest."""
        ports = self.module["cells"][name]["connections"]
        bits = len(ports["io_sum"])
        a, b, c = (self._value(ports[side], cycle) for side in ("io_a", "io_b", "io_c"))
        carries = self.words.setdefault((f"{name}.carries", cycle), Word.variable(f"{name}.carries/{cycle}", bits))
        if port == "io_carries":
            return carries
        return self._defined(name, cycle, carries.maximum, lambda: a + b + c - (carries.value << 1))

    def _operation(self, name: str, cycle: int) -> Word:
        if (name, cycle) not in self.words:
            cell, label = self.module["cells"][name], f"{name}/{cycle}"
            ports, apply = cell["connections"], ARITHMETIC.get(cell["type"], operator.mul)
            *sides, result = ("A", "B", "Y") if cell["type"] in ARITHMETIC else ("io_x", "io_y", "io_z")
            (a, a_most), (b, b_most) = (self._number([self._bit(net, cycle) for net in ports[side]]) for side in sides)
            value, maximum, width = apply(a, b), apply(a_most, b_most), len(ports[result])
            if cell["type"] == "$sub" or maximum >> width:
                value, maximum = value + (Quotients.of(Atom(label, -1, 0, is_wrap=True)) << width), (1 << width) - 1
            self.words[name, cycle] = self._settle(label, value, maximum, width)
        return self.words[name, cycle]

    @staticmethod
    def _number(bits: list[Bit]) -> tuple[Quotients, int]:
        """The value of some bits, lowest first, and its maximum."""
        value, maximum, start = Quotients.of(0), 0, 0
        while start < len(bits):
            bit, end = bits[start], start + 1
            if bit is None:
                raise Failure("the result depends on an earlier state, another input or a cell that is not arithmetic")
            if isinstance(bit, int):
                part, most = Quotients.of(bit), bit
            else:
                word, low = bit
                while end < len(bits) and bits[end] == (word, low + end - start):
                    end += 1
                part, most = word.field(low, end - start)
            value, maximum, start = value + (part << start), maximum + (most << start), end
        return value, maximum

    @staticmethod
    def _settle(name: str, value: Quotients, maximum: int, width: int) -> Word:
        """Two numbers of `width` bits that are congruent modulo 2^width are equal, so the wraps between them go."""
        exact = without_wraps(value, width)
        interval = bounds(exact)
        if interval and interval[0] >= 0 and interval[1] >> width == 0:
            return Word(name, exact, min(maximum, interval[1]))
        return Word(name, value, maximum)
