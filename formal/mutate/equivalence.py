"""Decides whether a mutation changes behaviour, by simulation and with ABC, and none of the proofs.

The mutated module is compared inside its parent, or alone if that is too hard, from power-on and for any inputs. Other
instances and the memories are cut out: both sides must give them the same inputs, and get the same outputs.
"""

import hashlib
import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from prove.design import DSP, Design
from prove.proof import Failure, execute, yosys

from .netlist import Mutation
from .simulation import is_asserted

SECONDS = 20
ENGINES = ("dprove", "scorr; pdr")


class Behaviour(StrEnum):
    SAME = "equivalent"
    CHANGED = "changed"
    UNKNOWN = "undecided"


def compare(original: Design, mutant: Design, mutation: Mutation, directory: Path) -> Behaviour:
    module, cell, log = mutation.module, mutation.option("-cell"), directory / "abc.log"
    parents = [name for name in original.hierarchy("Fabric") if module in dict(original.instances(name))]
    # An instance may ignore the input that was mutated, so it is not cut out.
    kind = {name: kind for kind, name in original.instances(module)}.get(cell)
    dsp = f"{module}/c:{cell} t:{DSP} %i"
    for top in [*parents[:1], module]:
        others = [name for name in original.hierarchy(top) if name not in (top, module, kind)]
        sides = [graph(design.hollow(*others), top, dsp, directory) for design in (original, mutant)]
        if execute(["yosys-abc", "-c", f"miter {' '.join(sides)}; zero; write_aiger miter.aig"], directory, log):
            raise Failure(f"ABC made no miter; see {log}")
        if is_asserted(directory / "miter.aig"):
            return Behaviour.CHANGED
        for engine in ENGINES:
            with suppress(Failure):
                execute(["yosys-abc", "-c", f"read miter.aig; {engine} -T {SECONDS}"], directory, log, 2 * SECONDS)
            if re.search(r"Networks are not equivalent|was asserted", text := log.read_text(), re.IGNORECASE):
                return Behaviour.CHANGED
            if re.search(r"Networks are equivalent|Property proved", text):
                return Behaviour.SAME
    return Behaviour.UNKNOWN


def graph(design: Design, top: str, dsp: str, directory: Path) -> str:
    """The path of its and-inverter graph, with the selected DSP's model in it. Many mutants share their original's."""
    verilog = design.verilog(top) + design.modules[DSP].replace(DSP, "OpenDsp")
    opening = f"chtype -set OpenDsp {dsp}" if "$" not in dsp else ""
    path = directory.with_name(f"graph-{hashlib.sha256((verilog + opening).encode()).hexdigest()[:24]}.aig")
    if not path.exists():
        (directory / "rtl.v").write_text(verilog)
        script = [
            f"read_verilog rtl.v; blackbox {DSP}; {opening}; hierarchy -top {top}; proc -norom; flatten",
            # In Verilog, a write port with one enable changed falls into several.
            "memory_share -nosat -nowiden; memory_collect",
            "expose -evert t:$mem_v2 t:* t:$* %d; opt_clean -purge; aigmap; techmap",
            "setundef -zero -undriven -init; aigmap; opt_clean; write_aiger -symbols graph.aig",
        ]
        yosys(directory, "; ".join(script))
        (directory / "graph.aig").replace(path)
    return f"../{path.name}"
