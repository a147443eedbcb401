"""Proves that a pipeline multiplies, by rewriting its netlist to a polynomial. Solvers cannot do so at these widths."""

import json
import random
import re
from dataclasses import dataclass
from math import prod
from pathlib import Path

from .design import Design, Fault
from .polynomial import Polynomial
from .proof import YOSYS, Failure, Outcome, execute, require_native_yosys
from .rewriting import Evaluation, Word

#: A signal's name and a cycle.
Sample = tuple[str, int]


@dataclass(frozen=True)
class Product:
    name: str
    claim: str
    design: Design
    module: str
    #: Inputs that are high in cycle 0. Reset stays low, and nothing is assumed of any other input.
    start: tuple[str, ...]
    factors: tuple[Sample, Sample]
    #: The product's parts, lowest first.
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
    def _cycles(self) -> int:
        return max(cycle for _, cycle in self.result) + 1

    def _bits(self, port: str) -> int:
        return next(int(bits[1:].split(":")[0]) + 1 for _, bits, name in self.design.ports(self.module) if name == port)

    def _refute(self, design: Design, directory: Path) -> str | None:
        """Why the result is not the product, if it is not."""
        directory.mkdir()
        (directory / "rtl.v").write_text(design.verilog(self.module))
        yosys(directory, f"read_verilog rtl.v; hierarchy -top {self.module}; proc; opt_clean; write_json rtl.json")
        module = json.loads((directory / "rtl.json").read_text())["modules"][self.module]
        words = {sample: Word.variable(sample[0], self._bits(sample[0])) for sample in self.factors}
        inputs: dict[Sample, Word | int] = {("coreReset", cycle): 0 for cycle in range(self._cycles)}
        inputs |= {(port, 0): 1 for port in self.start} | words
        try:
            result = Evaluation(module, inputs).signals(list(self.result))
        except Failure as failure:
            return str(failure)
        excess = (result - prod((word.value for word in words.values()), start=Polynomial.of(1))).terms
        return f"the result differs from the product by {len(excess)} terms" if excess else None

    def _simulate(self, design: Design, directory: Path) -> bool:
        """Whether extreme or random factors give a wrong product. As a cover, it shows that the premises can be met."""
        generator = random.Random(0)
        widths = [self._bits(port) for port, _ in self.factors]
        pairs = [[(1 << bits) - 1 for bits in widths]] + [[generator.getrandbits(b) for b in widths] for _ in range(7)]
        period = self._cycles
        lines = ["module bench (input aclk);", "int now = 0;", "always_ff @(posedge aclk) now <= now + 1;"]
        drives = {name: "'0" for direction, _, name in design.ports(self.module) if direction == "input"}
        drives |= {"aclk": "aclk", "coreReset": "now == 0"} | {port: f"now % {period} == 1" for port in self.start}
        for side, (port, cycle) in enumerate(self.factors):
            cases = (
                f"now == {1 + n * period + cycle} ? {widths[side]}'d{pair[side]} : " for n, pair in enumerate(pairs)
            )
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


def yosys(directory: Path, script: str) -> str:
    log = directory / "yosys.log"
    if execute([YOSYS, "-p", script], directory, log):
        raise Failure(f"Yosys failed; see {log}")
    return log.read_text()
