"""Proves that a pipeline multiplies, by rewriting its netlist to a polynomial. Solvers cannot do so at these widths."""

import json
import random
import re
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

from .design import Design, Fault
from .proof import Failure, Outcome, require_native_yosys, yosys
from .rewriting import Evaluation, Word

#: A signal's name and a cycle.
Sample = tuple[str, int]


FACTORS = ("io_x", "io_y")


class Netlist:
    """Shows each smaller product on its own, so that the next level of Karatsuba needs only its result."""

    def __init__(self, modules: dict[str, Any]) -> None:
        self.modules = modules
        self.latencies: dict[str, int] = {}

    def prove(self, name: str, result: tuple[Sample, ...] | None) -> None:
        """Without a `result`, it is `io_z` in whichever cycle that follows from the factors alone."""
        module = self.modules[name]
        for cell in module["cells"].values():
            if cell["type"].startswith("Product") and cell["type"] not in self.latencies:
                self.prove(cell["type"], None)
        x, y = (Word.variable(port, len(module["ports"][port]["bits"])) for port in FACTORS)
        evaluation = Evaluation(module, {(x.name, 0): x, (y.name, 0): y}, self.latencies)
        if not result:
            self.latencies[name] = evaluation.latency("io_z")
            result = (("io_z", self.latencies[name]),)
        # Both fit the result's bits, so they are equal if they are congruent.
        modulus = 1 << sum(len(module["netnames"][signal]["bits"]) for signal, _ in result)
        if x.maximum * y.maximum >= modulus:
            raise Failure(f"the result of {name} is too narrow for the product")
        difference = evaluation.signals(list(result)) - x.value * y.value
        if excess := (difference % modulus).terms:
            raise Failure(f"the result of {name} differs from the product by {len(excess)} terms")


@dataclass(frozen=True)
class Product:
    name: str
    claim: str
    design: Design
    module: str
    #: The product's parts, lowest first. The factors are `io_x` and `io_y` in cycle 0.
    result: tuple[Sample, ...]
    faults: tuple[Fault, ...]

    def run(self, directory: Path) -> Outcome:
        require_native_yosys()
        proof = directory / "proof"
        if reason := self._refute(self.design, proof):
            waveform = self._simulate(self.design, proof)
            raise Failure(f"{reason}\n  waveform: {proof}/trace.vcd ({'a' if waveform else 'no'} wrong product in it)")
        if self._simulate(self.design, proof):
            raise Failure(f"Yosys's simulator disagrees with the proof\n  waveform: {proof}/trace.vcd")
        for fault in self.faults:
            mutant, place = self.design.seeded(fault), directory / f"fault-{fault.name}"
            if not self._refute(mutant, place):
                raise Failure(f"seeded fault '{fault.name}' passed")
            if not self._simulate(mutant, place):
                raise Failure(f"seeded fault '{fault.name}' gave no wrong product in simulation")
        return Outcome(str(self.design.width), "unbounded", 1, len(self.faults))

    @property
    def modules(self) -> list[str]:
        return self.design.hierarchy(self.module)

    def holds(self, directory: Path) -> bool:
        return not self._refute(self.design, directory / "bare")

    @property
    def _cycles(self) -> int:
        return max(cycle for _, cycle in self.result) + 1

    def _refute(self, design: Design, directory: Path) -> str | None:
        """Why the result is not the product, if it is not."""
        directory.mkdir()
        (directory / "rtl.v").write_text(design.verilog(self.module))
        yosys(
            directory,
            f"read_verilog -defer rtl.v; hierarchy -top {self.module}; proc; "
            "setattr -mod -set keep_hierarchy 1 Product* CarrySave*; "
            "flatten; opt_expr -keepdc; opt_clean; write_json rtl.json",
        )
        try:
            Netlist(json.loads((directory / "rtl.json").read_text())["modules"]).prove(self.module, self.result)
        except Failure as failure:
            return str(failure)
        return None

    def _simulate(self, design: Design, directory: Path) -> bool:
        """Whether extreme or random factors give a wrong product. As a cover, it shows that the premises can be met."""
        generator = random.Random(0)
        ranges = {name: bits for _, bits, name in design.ports(self.module)}
        widths = [int(ranges[port][1:].split(":")[0]) + 1 for port in FACTORS]
        pairs = [[(1 << bits) - 1 for bits in widths]] + [[generator.getrandbits(b) for b in widths] for _ in range(7)]
        period = self._cycles
        lines = ["module bench (input aclk);", "int now = 0;", "always_ff @(posedge aclk) now <= now + 1;"]
        drives = {"aclk": "aclk"}
        for side, port in enumerate(FACTORS):
            cases = (f"now == {1 + n * period} ? {widths[side]}'d{pair[side]} : " for n, pair in enumerate(pairs))
            drives[port] = "".join(cases) + "'0"
        lines.append(f"{self.module} dut ({', '.join(f'.{port}({value})' for port, value in drives.items())});")
        for n, pair in enumerate(pairs):
            low = "0"
            for signal, cycle in self.result:
                expected = f"$bits(dut.{signal})'({sum(widths)}'d{prod(pair)} >> {low})"
                lines.append(f"always_comb if (now == {1 + n * period + cycle}) assert (dut.{signal} == {expected});")
                low += f" + $bits(dut.{signal})"
        (directory / "bench.sv").write_text("\n".join([*lines, "endmodule\n"]))
        log = yosys(
            directory,
            "read_slang -j 1 --allow-hierarchical-const --top bench rtl.v bench.sv; chformal -lower; memory_collect; "
            f"sim -clock aclk -zinit -q -n {len(pairs) * period + 1} -vcd trace.vcd",
        )
        return bool(re.search(r"Assertion .* failed", log))
