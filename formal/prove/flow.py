"""Shows that no output of the fabric but the data that it writes depends on the data that it reads.

It follows every path of the netlist, through registers and memories. Each output of a cell counts as depending on all
its inputs. So two copies that start alike and differ only in those data agree on everything that no path reaches.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .design import Design, Fault
from .proof import Failure, Outcome, yosys

SOURCES, ALLOWED = re.compile(r"m_axi_(data_\d+|ddr)_rdata"), re.compile(r"m_axi_(data_\d+|ddr)_wdata")
#: Programs come through the same ports, and are public: both copies write the same rows to this memory.
PUBLIC_MEMORY = ("FrontEnd", "\\program_1")
#: So do commands, where there is one port. `funnel` and `fetch_rows` show that only their own beats leave here.
PUBLIC_PORT = ("Funnel", "io_commands_r_payload_data")
#: A net or a memory of one module.
Node = int | str


class Netlist:
    def __init__(self, modules: dict[str, Any]) -> None:
        self.modules = modules
        self.reach = cache(self._reach)
        #: The memories that a path has entered.
        self.memories: set[str] = set()

    def _cells(self, module: str) -> list[tuple[dict[str, Any], list[Node], list[Node]]]:
        """Each with what it reads and what it drives. A constant is a string of one letter, and no net."""
        cells = []
        for cell in self.modules[module]["cells"].values():
            sides: dict[str, list[Node]] = {"input": [], "output": []}
            memory = cell["parameters"].get("MEMID")
            for port, bits in cell["connections"].items():
                if not ((module, memory) == PUBLIC_MEMORY and cell["type"].startswith("$memwr") and port == "DATA"):
                    sides[cell["port_directions"][port]] += [bit for bit in bits if isinstance(bit, int)]
            if memory:
                sides["input" if cell["type"].startswith("$memrd") else "output"].append(memory)
            cells.append((cell, sides["input"], sides["output"]))
        return cells

    def _reach(self, module: str, inputs: frozenset[str]) -> frozenset[str]:
        """The output ports that depend on these input ports."""
        ports, cells = self.modules[module]["ports"], self._cells(module)
        readers = defaultdict(set)
        for index, (_, reads, _) in enumerate(cells):
            for node in reads:
                readers[node].add(index)
        reached: set[Node] = set()
        fresh: set[Node] = {bit for name in inputs for bit in ports[name]["bits"]}
        while fresh:
            reached |= fresh
            woken, fresh = [cells[index] for index in set().union(*(readers[node] for node in fresh))], set()
            for cell, _, drives in woken:
                if cell["type"] in self.modules:
                    pins = cell["connections"]
                    given = (
                        name
                        for name in pins
                        if cell["port_directions"][name] == "input" and reached.intersection(pins[name])
                    )
                    drives = [bit for name in self.reach(cell["type"], frozenset(given)) for bit in pins.get(name, ())]
                fresh.update(node for node in drives if node not in reached)
        self.memories |= {f"{module}.{node[1:]}" for node in reached if isinstance(node, str) and len(node) > 1}
        outputs = (name for name, port in ports.items() if port["direction"] == "output")
        return frozenset(
            name for name in outputs if reached.intersection(ports[name]["bits"]) and (module, name) != PUBLIC_PORT
        )


@dataclass(frozen=True)
class Flow:
    name: str
    claim: str
    design: Design
    #: Each names an output that its data then reach.
    faults: tuple[Fault, ...]

    def run(self, directory: Path) -> Outcome:
        modules = elaborate(directory, self.design.verilog("Fabric"), "hierarchy -top Fabric")
        netlist = Netlist(modules)
        outputs = reached(netlist)
        if leaks := sorted(name for name in outputs if not ALLOWED.fullmatch(name)):
            raise Failure(f"data reach {', '.join(leaks)}")
        covers = {"Core.data_a_words", "Core.data_b_words", "Mover.global_words"}
        covers.add(next(filter(ALLOWED.fullmatch, modules["Fabric"]["ports"])))
        if missed := covers - netlist.memories - outputs:
            raise Failure(f"no path reaches {', '.join(sorted(missed))}, so the search is broken")
        for fault in self.faults:
            # The other modules give the faulty one its ports' directions.
            design = self.design.seeded(fault)
            others = design.hollow(*(kind for kind, _ in design.instances(fault.module)))
            changed = elaborate(directory, others.verilog(fault.module), f"hierarchy -top {fault.module}")
            if fault.breaks not in reached(Netlist(modules | {fault.module: changed[fault.module]})):
                raise Failure(f"seeded fault '{fault.name}' did not reach {fault.breaks}")
        return Outcome(str(self.design.width), "unbounded", len(covers), len(self.faults))

    @property
    def modules(self) -> list[str]:
        return self.design.hierarchy("Fabric")

    def holds(self, directory: Path) -> bool:
        netlist = Netlist(elaborate(directory, self.design.verilog("Fabric"), "hierarchy -top Fabric"))
        return all(map(ALLOWED.fullmatch, reached(netlist)))


def elaborate(directory: Path, verilog: str, hierarchy: str) -> dict[str, Any]:
    (directory / "rtl.v").write_text(verilog)
    yosys(directory, f"read_verilog -noblackbox -DSYNTHESIS rtl.v; {hierarchy}; proc; opt_clean; write_json rtl.json")
    return dict(json.loads((directory / "rtl.json").read_text())["modules"])


def reached(netlist: Netlist) -> frozenset[str]:
    return netlist.reach("Fabric", frozenset(filter(SOURCES.fullmatch, netlist.modules["Fabric"]["ports"])))
