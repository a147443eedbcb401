"""Compares the model of the DSP48E1, and so that of the DSP48E2 inside it, with Yosys's, in simulation."""

import re
from dataclasses import dataclass
from pathlib import Path

from .design import DSPS, PRIMITIVES, Design, Fault
from .proof import Failure, Outcome, require_native_yosys, yosys

CYCLES = 300


@dataclass(frozen=True)
class DspModel:
    name: str
    claim: str
    design: Design
    faults: tuple[Fault, ...]

    def run(self, directory: Path) -> Outcome:
        require_native_yosys()
        if differs(self.design, directory / "proof"):
            raise Failure(f"the models differ\n  waveform: {directory}/proof/trace.vcd")
        for fault in self.faults:
            if not differs(self.design.seeded(fault), directory / f"fault-{fault.name}"):
                raise Failure(f"seeded fault '{fault.name}' passed")
        return Outcome("48", f"{CYCLES} cycles", 1, len(self.faults))


def differs(design: Design, directory: Path) -> bool:
    directory.mkdir()
    (directory / "model.v").write_text("".join(design.modules[name] for name in DSPS).replace("DSP48", "Model"))
    (directory / "top.sv").write_text(
        "module top (input clock); wire differed; dsp_bench bench (clock, differed);\n"
        "always @* assert (!differed); endmodule"
    )
    log = yosys(
        directory,
        "read_verilog -defer +/xilinx/cells_sim.v; "
        f"read_verilog -defer -formal model.v {PRIMITIVES}/dsp_bench.sv top.sv; "
        "hierarchy -top top; proc; chformal -lower; flatten; opt; "
        f"sim -clock clock -zinit -q -n {CYCLES} -vcd trace.vcd",
    )
    return bool(re.search(r"Assertion .* failed", log))
