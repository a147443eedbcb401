"""Shows that a module forgets its data, by simulating it with a third value, which stands for anything.

Every register starts with that value, and so does every input that is not given. A register that ends with a plain 0 or
1 has it whatever came before. Registers count as data unless `twins` has shown that they are control.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from . import twin
from .design import Design, Fault
from .proof import Failure, Outcome, require_native_yosys, yosys

#: A wipe takes a cycle for each of the data memory's words, and far fewer suffice.
CYCLES = 56
#: Yosys's own wires, also once it has written them as Verilog. They hold a copy of a memory's write that nothing reads.
NAMELESS = re.compile(r"^\$|\._\d+_$")
#: For each module, what `core` shows of its inputs during a wipe. The scale is public, and any other would do.
INPUTS = {
    "Datapath": {
        "io_issued_valid": "1'b0",
        "io_issued_payload_scale": "'1",
        "io_scrub": "now > 30",
        "io_b": f"now > {CYCLES - 4} ? '0 : 'x",
    },
    "Index": {"io_running": "1'b0"},
}


@dataclass(frozen=True)
class Wipe:
    name: str
    claim: str
    design: Design
    #: Each names the register that it leaves.
    faults: tuple[Fault, ...]

    def run(self, directory: Path) -> Outcome:
        require_native_yosys()
        if left := self._left(self.design, directory / "proof"):
            raise Failure(f"a wipe leaves {', '.join(sorted(left)[:8])}\n  waveforms: {directory}/proof")
        for fault in self.faults:
            if fault.breaks not in self._left(self.design.seeded(fault), directory / f"fault-{fault.name}"):
                raise Failure(f"seeded fault '{fault.name}' did not leave {fault.breaks}")
        return Outcome(str(self.design.width), "unbounded", len(INPUTS), len(self.faults))

    @property
    def modules(self) -> list[str]:
        return [name for top in INPUTS for name in self.design.hierarchy(top)]

    def holds(self, directory: Path) -> bool:
        return not self._left(self.design, directory / "bare")

    @staticmethod
    def _left(design: Design, directory: Path) -> set[str]:
        directory.mkdir()
        return {name for module in INPUTS for name in leftovers(design, module, directory)}


def bench(design: Design, module: str) -> str:
    inputs = [(bits, name) for direction, bits, name in design.ports(module) if direction == "input" and name != "aclk"]
    wires = "".join(f"wire {bits} {name} = {INPUTS[module].get(name, 'unknown')};\n" for bits, name in inputs)
    pins = "".join(f", .{name}({name})" for _, name in inputs)
    return (
        "module bench (input aclk);\nreg [7:0] now = 0;\nalways @(posedge aclk) now <= now + 1;\n"
        f"wire [1023:0] unknown = 'x;\n{wires}{module} dut (.aclk(aclk), .coreReset(1'b0){pins});\nendmodule\n"
    )


def leftovers(design: Design, module: str, directory: Path) -> set[str]:
    """The data registers that do not end as zero. Those of the multiplier need only end as constants."""
    (directory / f"{module}.sv").write_text(design.verilog(module) + bench(design, module))
    yosys(
        directory,
        f"read_verilog -sv -defer -DSYNTHESIS {module}.sv; hierarchy -top bench; proc -norom -noopt; "
        "setattr -unset keep_hierarchy; flatten; memory_collect; "
        f"sim -clock aclk -q -n {CYCLES} -w -vcd {module}.vcd; write_json {module}.json",
    )
    netlist = json.loads((directory / f"{module}.json").read_text())["modules"]["bench"]
    held = {bit for cell in netlist["cells"].values() if cell["type"] == "$dff" for bit in cell["connections"]["Q"]}
    values: dict[int, str] = {}
    for wire in netlist["netnames"].values():
        known = zip(wire["bits"], reversed(wire["attributes"].get("init", "")), strict=False)
        values |= {bit: value for bit, value in known if value in "01"}

    # A replica has no enable, so it keeps nothing that another register lacks.
    control = ["now"] + [
        f"{path}.{name}"
        for kind, path in twin.hierarchy(design, module, "dut")
        for name, _ in twin.REGISTER.findall(design.modules[kind])
        if kind == "Replica" or not twin.is_data(kind, path, name)
    ]
    held.difference_update(*(netlist["netnames"].get(name, {"bits": []})["bits"] for name in control))
    named = {name: wire["bits"] for name, wire in netlist["netnames"].items() if not NAMELESS.search(name)}
    products = {bit for name, bits in named.items() if name.startswith("dut.multiplier.") for bit in bits}
    wrong = {bit for bit in held if values.get(bit) not in (("0", "1") if bit in products else ("0",))}
    memories = (cell["parameters"] for cell in netlist["cells"].values() if cell["type"].startswith("$mem"))
    left = {name for name, bits in named.items() if wrong.intersection(bits)}
    return left | {memory["MEMID"].lstrip("\\") for memory in memories if memory["INIT"].strip("0")}
