"""The adders that a family with slow carry chains has, each against its definition."""

from dataclasses import dataclass
from pathlib import Path

from .design import Design, Fault
from .proof import Failure, Outcome, yosys

#: A full adder in each bit makes a + b + c = sum + 2 * carries, which is what `rewriting` takes.
CLAIMS = {
    "CarrySelect": "always @* assert (io_sum == io_a + io_b + io_carry);",
    "CarrySave": "genvar k; for (k = 0; k < $bits(io_a); k = k + 1) "
    "always @* assert ({io_carries[k], io_sum[k]} == io_a[k] + io_b[k] + io_c[k]);",
}


@dataclass(frozen=True)
class Adders:
    name: str
    claim: str
    design: Design
    faults: tuple[Fault, ...]

    def run(self, directory: Path) -> Outcome:
        modules = [name for kind in CLAIMS for name in self.design.named(kind)]
        if wrong := [name for name in modules if not adds(self.design, name, directory / name)]:
            raise Failure(f"{wrong[0]} does not add; see {directory / wrong[0]}/yosys.log")
        for fault in self.faults:
            if adds(self.design.seeded(fault), fault.module, directory / f"fault-{fault.name}"):
                raise Failure(f"seeded fault '{fault.name}' passed")
        return Outcome(str(self.design.width), "unbounded", len(modules), len(self.faults))


def adds(design: Design, module: str, directory: Path) -> bool:
    claim = next(text for kind, text in CLAIMS.items() if module.startswith(kind))
    directory.mkdir()
    (directory / "rtl.sv").write_text(design.modules[module].replace("endmodule", f"{claim}\nendmodule"))
    script = "read_verilog -formal -sv rtl.sv; proc; chformal -lower; select -assert-any t:$assert; "
    return "no model found: SUCCESS" in yosys(directory, f"{script}sat -prove-asserts -show-inputs")
