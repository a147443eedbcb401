"""Decides whether a mutation changes behaviour, with ABC and none of the proofs.

The mutated module is compared inside its parent, from power-on and for any inputs. Other instances and the memories
are cut out: both sides must give them the same inputs, and get the same outputs, which may be anything.
"""

import hashlib
from enum import StrEnum
from pathlib import Path

from prove.design import DSP, Design
from prove.proof import execute, yosys

from .netlist import Mutation

SECONDS = 20


class Behaviour(StrEnum):
    SAME = "equivalent"
    CHANGED = "changed"
    UNKNOWN = "undecided"


def compare(original: Design, mutant: Design, mutation: Mutation, directory: Path) -> Behaviour:
    module, kinds = mutation.module, {name: kind for kind, name in original.instances(mutation.module)}
    parents = [name for name in original.hierarchy("Fabric") if module in dict(original.instances(name))]
    top = parents[0] if parents else module
    # An instance may ignore the input that was mutated.
    kept = {top, module, kinds.get(mutation.option("-cell"))}
    others = [name for name in original.hierarchy(top) if name not in kept]
    sides = (graph(design.hollow(*others).verilog(top), top, directory) for design in (original, mutant))
    log = directory / "abc.log"
    execute(["yosys-abc", "-c", f"miter {' '.join(sides)}; dprove -T {SECONDS}"], directory, log, 3 * SECONDS)
    answer = log.read_text().lower()
    if "networks are equivalent" in answer:
        return Behaviour.SAME
    return Behaviour.CHANGED if "not equivalent" in answer else Behaviour.UNKNOWN


def graph(verilog: str, top: str, directory: Path) -> str:
    """The path of its and-inverter graph. That lies beside the directory, since many mutants share their original's."""
    path = directory.with_name(f"graph-{hashlib.sha256(verilog.encode()).hexdigest()[:24]}.aig")
    if not path.exists():
        (directory / "rtl.v").write_text(verilog)
        script = [
            f"read_verilog rtl.v; blackbox {DSP}; hierarchy -top {top}; proc -norom; flatten; memory_collect",
            "expose -evert t:$mem_v2 t:* t:$* %d; opt_clean -purge; aigmap; techmap",
            "setundef -zero -undriven -init; aigmap; opt_clean; write_aiger -symbols graph.aig",
        ]
        yosys(directory, "; ".join(script))
        (directory / "graph.aig").replace(path)
    return f"../{path.name}"
