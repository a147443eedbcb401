"""Draws mutations with Yosys's `mutate`, and writes the mutated modules as Verilog that keeps every name."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from prove.design import DSP, Design
from prove.proof import yosys

#: The proofs take every register to be on the one clock, so they cannot see a clock's pin.
CLOCKS = {"CLK", "aclk", "clock"}


@dataclass(frozen=True)
class Mutation:
    """As `mutate -list` writes it."""

    command: str

    def option(self, name: str) -> str:
        words = shlex.split(self.command.replace("\\", ""))
        return words[words.index(name) + 1] if name in words else ""

    @property
    def module(self) -> str:
        return self.option("-module")

    def __str__(self) -> str:
        cell = re.sub(r"\$\w+\.v:.*|(?<=\w)\$\d+$", "", self.option("-cell"))
        wire = f", on {self.option('-wire')}[{self.option('-wirebit')}]" if self.option("-wire") else ""
        pin = f"{self.option('-port')}[{self.option('-portbit')}]"
        return f"{self.module}: {self.option('-mode')} at {pin} of {cell}{wire}"


@dataclass(frozen=True)
class Netlist:
    #: With every module as Yosys writes it, so that a mutant differs from it in its mutation alone.
    design: Design
    rtlil: Path

    @staticmethod
    def elaborate(design: Design, directory: Path) -> "Netlist":
        names = design.hierarchy("Fabric")
        (directory / "rtl.v").write_text("".join(design.modules[name] for name in names))
        (directory / "dsp.v").write_text(design.modules[DSP])
        reading = "read_verilog -lib dsp.v; read_verilog -DSYNTHESIS rtl.v; proc -noopt -norom; opt_reduce"
        yosys(
            directory,
            f"{reading}; write_rtlil rtl.il; design -reset; read_rtlil rtl.il; write_verilog -noattr netlist.v",
        )
        return Netlist(with_netlists(design, directory / "netlist.v"), directory / "rtl.il")

    def draw(self, count: int, seed: int) -> list[Mutation]:
        """From the cells whose outputs are used. Each is as likely as Yosys's default weights make it."""
        script = f"read_rtlil rtl.il; opt_clean; mutate -list {count} -seed {seed} -o mutations.txt"
        yosys(self.rtlil.parent, script)
        mutations = map(Mutation, self.rtlil.with_name("mutations.txt").read_text().splitlines())
        return [mutation for mutation in mutations if mutation.option("-port") not in CLOCKS]

    def mutated(self, mutation: Mutation, directory: Path) -> Design:
        writing = f"select {mutation.module}; write_verilog -noattr -selected mutant.v"
        yosys(directory, f"read_rtlil {self.rtlil}; {mutation.command}; {writing}")
        return with_netlists(self.design, directory / "mutant.v")


def with_netlists(design: Design, path: Path) -> Design:
    """Harnesses name the codes of states, which Yosys drops."""
    found = re.findall(r"^(module (\w+)\(.*?^)endmodule\n", path.read_text(), re.MULTILINE | re.DOTALL)
    codes = {name: "".join(re.findall(r"^  localparam .*\n", design.modules[name], re.MULTILINE)) for _, name in found}
    return replace(design, netlists=design.netlists | {name: f"{text}{codes[name]}endmodule\n" for text, name in found})
