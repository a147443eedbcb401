"""The generated Verilog, its parameters, and faults seeded in it."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .proof import ROOT, Failure

ISA: dict[str, Any] = tomllib.loads((ROOT / "microcode/isa/isa.toml").read_text())
BOARDS: dict[str, Any] = tomllib.loads((ROOT / "boards.toml").read_text())
PRIMITIVES = ROOT / "spinal/primitives"
DSP = "DSP48E2"
#: The second model is the first with narrower ports.
DSPS = (DSP, "DSP48E1")

INSTANCE = re.compile(r"^  (?:\(\*.*\*\) )?(\w+) (\w+) \($", re.MULTILINE)
PORT = re.compile(r"^  (input|output) +(?:wire|reg) +(\[\d+:0\])? *(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Fault:
    """One replacement in one module, and the assertion that must then fail."""

    name: str
    module: str
    pattern: str
    replacement: str
    breaks: str = ""


@dataclass(frozen=True)
class Design:
    modules: dict[str, str]
    width: int
    cores: int
    global_words: int
    timing: dict[str, int]
    #: Verilog that Yosys wrote for a module, which the tools then read in place of SpinalHDL's.
    netlists: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def shipped(config: str) -> "Design":
        width, cores, words = (BOARDS["configs"][config][key] for key in ("width", "cores", "global_words"))
        return Design(
            read_modules(ROOT / "build" / config / "Fabric.v"), width, cores, words, ISA["timing"][str(width)]
        )

    @staticmethod
    def narrow() -> "Design":
        """The datapath alone, from the same SpinalHDL at a width that a solver can multiply."""
        timing = tomllib.loads((ROOT / "build/narrow/timing.toml").read_text())
        return Design(read_modules(ROOT / "build/narrow/Datapath.v"), timing.pop("width"), 1, 1, timing)

    def seeded(self, fault: Fault) -> "Design":
        original = self.modules[fault.module]
        text, count = re.subn(fault.pattern, fault.replacement, original)
        if count != 1 or text == original:
            raise Failure(f"seeded fault '{fault.name}' must change one place in {fault.module}, and matches {count}")
        return replace(self, modules=self.modules | {fault.module: text})

    def hollow(self, *names: str) -> "Design":
        """With only the ports of these modules. In a model check, their outputs may then be anything."""
        headers = {
            name: self.modules[name].split(");\n")[0].replace(" reg ", " wire ") for name in names if name not in DSPS
        }
        empty = {name: f"{text});\nendmodule\n" for name, text in headers.items()}
        return replace(self, modules=self.modules | empty, netlists=self.netlists | empty if self.netlists else {})

    def with_plain_adders(self) -> "Design":
        """With a sum in place of each carry-select adder. The proof `adders` shows that they are equal."""
        headers = self.hollow(*self.named("CarrySelect")).modules
        plain = {
            name: headers[name].replace("endmodule", "assign io_sum = io_a + io_b + io_carry;\nendmodule")
            for name in self.named("CarrySelect")
        }
        return replace(self, modules=self.modules | plain)

    def named(self, prefix: str) -> list[str]:
        return [name for name in self.modules if name.startswith(prefix)]

    def instances(self, module: str) -> list[tuple[str, str]]:
        """The type and name of each instance in a module."""
        return INSTANCE.findall(self.modules[module])

    def hierarchy(self, top: str) -> list[str]:
        """A module and all that it instantiates, the nearest first."""
        names = [top]
        for name in names:
            names += sorted({kind for kind, _ in self.instances(name)}.difference(names))
        return names

    def verilog(self, top: str) -> str:
        return "\n".join(self.netlists.get(name, self.modules[name]) for name in [*self.hierarchy(top), *DSPS])

    def ports(self, module: str) -> list[tuple[str, str, str]]:
        """The direction, range and name of each port but the reset."""
        return [port for port in PORT.findall(self.modules[module]) if not port[2].lower().endswith("reset")]

    def parameters(self) -> dict[str, int]:
        """Sizes, codes and stages. The stages follow from the timing that isa.toml promises, not from the RTL."""
        timing, core = self.timing, ISA["core"]
        adder = 3
        multiplier = timing["product_slot"] - timing["quotient_slot"] - 1
        subtrahend = timing["mac_latency"] - adder - 1
        scaled = subtrahend - timing["product_slot"] - multiplier - 2
        values = timing | {
            "w": self.width,
            "cores": self.cores,
            "scale_bits": core["scale_bits"],
            "radix_bits": self.width + core["scale_bits"],
            "sum_bits": 2 * self.width + core["scale_bits"] + core["guard_bits"],
            "address_bits": (core["data_words"] - 1).bit_length(),
            "global_words": self.global_words,
            **{name: core[name] for name in ("lanes", "lane_bits", "data_words", "program_instructions", "call_depth")},
            "issue_queue": core["issue_queue"],
            "beats_per_word": self.width // ISA["command"]["bits"],
            "beat_index_bits": ISA["command"]["ops"]["copy"]["fields"]["source"][1],
            **ISA["dma"],
            "multiplier_latency": multiplier,
            "operands": timing["add_latency"] - adder - 1,
            "scaled": scaled,
            "subtrahend": subtrahend,
        }
        for kind in ("base", "finish", "space", "status"):
            values |= {f"{kind}_{name}": code for name, code in ISA["enums"][kind].items()}
        return {name.upper(): value for name, value in values.items()}


def read_modules(path: Path) -> dict[str, str]:
    """SpinalHDL numbers instances by configuration (`issue_16`). Only that, and the name of a core's clock, change."""
    text = re.sub(r"\bcoreClock\b", "aclk", path.read_text())
    modules = re.finditer(r"^module (\w+) \(.*?^endmodule\n", text, re.MULTILINE | re.DOTALL)
    models = {name: (PRIMITIVES / f"{name}.v").read_text() for name in DSPS}
    return {module[1]: unnumbered(module[0]) for module in modules} | models


def unnumbered(module: str) -> str:
    """Instances that only their numbers tell apart keep them."""
    stems = {name: re.sub(r"_[0-9]+$", "", name) for _, name in INSTANCE.findall(module)}
    alone = {name: stem for name, stem in stems.items() if stem != "ports" and list(stems.values()).count(stem) == 1}
    return INSTANCE.sub(lambda m: f"  {m[1]} {alone.get(m[2], m[2])} (", module)
