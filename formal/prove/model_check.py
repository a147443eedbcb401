"""Proofs by SymbiYosys. A harness in formal/harness wraps one module of the RTL."""

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import encodings
from .design import Design, Fault
from .proof import ROOT, YOSYS, Failure, Outcome, execute, require_native_yosys

HARNESSES = ROOT / "formal/harness"
SBY = ["yowasp-sby", "--yosys", YOSYS, *(f"--{tool}={YOSYS}-{tool}" for tool in ("abc", "smtbmc", "witness"))]
# The covers show that a proof's assumptions can be met, so no step checks that again.
PROVER = "smtbmc --nopresat bitwuzla -- --noincr"
BITWUZLA, YICES = "smtbmc --nopresat bitwuzla", "smtbmc --nopresat yices"

#: Up to this many words, a solver does better with registers than with an array.
SMALL_MEMORY = 16


@dataclass(frozen=True)
class ModelCheck:
    name: str
    claim: str
    design: Design
    module: str
    harness: str
    faults: tuple[Fault, ...]
    #: Cycles from reset within which every cover and every seeded fault shows.
    reach: int
    #: The depth of the induction. Without one the proof is bounded, to `reach` cycles.
    induction: int | None = 1
    engine: str = PROVER
    cover_engine: str = BITWUZLA
    #: ABC is quickest, unless there are large memories.
    fault_engine: str = "abc bmc3"
    #: Signals whose drivers are removed, so that they may take any value.
    cuts: tuple[str, ...] = ()
    #: Modules that are emptied likewise.
    hollow: tuple[str, ...] = ()
    #: Patterns of assertions' names. Each group is proved apart, and then the rest, which is far quicker than all at
    #: once. A part assumes the earlier parts, and the later ones only up to the cycle before, so nothing is circular.
    parts: tuple[str, ...] = ()
    #: An instance in the harness whose assertions another proof has shown, and which are assumed here.
    given: str | None = None
    #: More generated SystemVerilog, for the harness to include as `generated.svh`.
    generate: Callable[[Design], str] | None = None

    def run(self, directory: Path) -> Outcome:
        for name, edits in self._steps():
            self._expect_pass(directory / name, *self._extent, self.engine, *edits)
        log = self._expect_pass(directory / "cover", "cover", self.reach, self.cover_engine, "chformal -assert -remove")
        covers = len(re.findall(r"Reached cover statement", log))
        if not covers or not self.faults:
            raise Failure("a proof needs a cover and a seeded fault")
        for fault in self.faults:
            self._catch(directory / f"fault-{fault.name}", fault)
        extent = "unbounded" if self.induction else f"{self.reach} cycles"
        assumed, asserted = (names(directory / f"cover/run/src/{kind}.txt") for kind in ("assume", "assert"))
        return Outcome(str(self.design.width), extent, covers, len(self.faults), assumed, asserted)

    @property
    def modules(self) -> list[str]:
        return [name for name in self.design.hollow(*self.hollow).hierarchy(self.module) if name not in self.hollow]

    def holds(self, directory: Path) -> bool:
        for name, edits in self._steps():
            verdict, _ = self._solve(directory / f"bare-{name}", self.design, *self._extent, self.engine, edits)
            if verdict in ("FAIL", "UNKNOWN"):
                return False
            if verdict != "PASS":
                raise Failure(f"{self.name} ended with {verdict}; see {directory}")
        return True

    @property
    def _extent(self) -> tuple[str, int]:
        return ("prove", self.induction) if self.induction else ("bmc", self.reach)

    def _steps(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The parts and then the rest, each with its edits to the properties."""
        lemmas = [f"chformal -assert2assume c:{self.given}.*"] if self.given else []
        for index, pattern in enumerate(self.parts):
            yield f"part-{index}", (*lemmas, *held_before(f"c:* c:{pattern} %d"))
            lemmas.append(f"chformal -assert2assume c:{pattern}")
        yield "proof", tuple(lemmas)

    def _expect_pass(self, directory: Path, mode: str, depth: int, engine: str, *edits: str) -> str:
        verdict, log = self._solve(directory, self.design, mode, depth, engine, edits)
        if verdict != "PASS":
            log += "".join(path.read_text() for path in directory.glob("run/model/design.log"))
            reasons = re.findall(r"(?:Assert failed|Unreached cover|ERROR:|\S+ error:).*", log)
            waveforms = [f"waveform: {path}" for path in sorted(directory.glob("run/engine_0/*.vcd"))]
            lines = [f"{mode} ended with {verdict}", *dict.fromkeys(reasons), *waveforms, f"log: {directory}/sby.log"]
            raise Failure("\n  ".join(lines))
        return log

    def _catch(self, directory: Path, fault: Fault) -> None:
        """Only a trace from reset that breaks the named assertion counts; a failed induction does not."""
        named = f"c:*{fault.breaks}"
        edits = (f"select -assert-any t:$check {named} %i", f"chformal -assert -remove c:* {named} %d")
        verdict, _ = self._solve(directory, self.design.seeded(fault), "bmc", self.reach, self.fault_engine, edits)
        if verdict != "FAIL":
            raise Failure(f"seeded fault '{fault.name}' left {fault.breaks} at {verdict}; see {directory}/sby.log")

    def _solve(
        self, directory: Path, design: Design, mode: str, depth: int, engine: str, edits: tuple[str, ...]
    ) -> tuple[str, str]:
        if engine.startswith("abc"):
            require_native_yosys()
        sources = directory / "sources"
        shutil.copytree(HARNESSES, sources)
        (sources / "rtl.v").write_text(design.hollow(*self.hollow).verilog(self.module))
        (sources / "design.svh").write_text(header(design, self.module))
        (sources / "isa.svh").write_text(encodings.macros())
        if self.generate:
            (sources / "generated.svh").write_text(self.generate(design))
        # Drawing a waveform takes longer than finding most covers and faults.
        draws = directory.name.startswith(("proof", "part"))
        listings = [f"tee -q -o {kind}.txt select -list t:$check r:FLAVOR={kind} %i" for kind in ("assume", "assert")]
        script = [
            f"read_slang -j 1 -D SYNTHESIS --allow-hierarchical-const --top {self.harness} rtl.v {self.harness}.sv",
            *(["setundef -undriven -anyseq"] if self.hollow else []),
            *(f"select -assert-count 1 w:{cut}; cutpoint w:{cut}" for cut in self.cuts),
            *([f"chformal -cover -remove c:{self.given}.*"] if self.given else []),
            *(listings if directory.name == "cover" else []),
            *edits,
            *([] if draws else ["opt_clean -purge"]),
            f"prep -top {self.harness}",
            f"memory_map r:SIZE<={SMALL_MEMORY}; opt -fast -keepdc",
        ]
        quiet = ["vcd off", *([] if mode == "cover" else ["aigsmt none"])]
        # `assume_early` would undo `held_before`, and let the parts prove each other.
        sections = {
            "options": [f"mode {mode}", f"depth {depth}", "assume_early off", *([] if draws else quiet)],
            "engines": [engine],
            "script": script,
            "files": [f"sources/{path.name}" for path in sorted(sources.iterdir())],
        }
        (directory / "run.sby").write_text("".join("\n".join([f"[{k}]", *v, "\n"]) for k, v in sections.items()))
        execute([*SBY, "run.sby"], directory, directory / "sby.log")
        log = (directory / "sby.log").read_text()
        verdict = re.search(r"DONE \((\w+)", log)
        return verdict[1] if verdict else "ERROR", log


def names(listing: Path) -> frozenset[str]:
    """Of the properties that Yosys listed, without the blocks that they stand in."""
    return frozenset(re.split(r"[./]", line)[-1] for line in listing.read_text().split())


def held_before(selection: str) -> list[str]:
    """Turns some assertions into assumptions about the cycle before."""
    return [f"select -set others {selection}", "chformal -assert -delay 1 @others", "chformal -assert2assume @others"]


def header(design: Design, module: str) -> str:
    """The parameters, and the module's ports for a harness to take as its own, which leaves every input free."""
    ports = ", ".join(f"{direction} wire {bits} {name}" for direction, bits, name in design.ports(module))
    return f"`define DUT {module}\n`define PORTS {ports}\n{constants(design)}"


def constants(design: Design) -> str:
    return "".join(f"localparam int {name} = {value};\n" for name, value in design.parameters().items())
