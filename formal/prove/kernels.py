"""Runs the static checker of microcode/check, through its tests."""

import re
from dataclasses import dataclass
from pathlib import Path

from .design import Design
from .proof import ROOT, Failure, Outcome, execute

TESTS = ROOT / "microcode/kernels/pairing/packs/tests/seeded_faults.rs"


@dataclass(frozen=True)
class Kernels:
    name: str
    claim: str
    design: Design

    def run(self, directory: Path) -> Outcome:
        log = directory / "cargo.log"
        command = ["cargo", "test", "--release", "--locked", "--package", "scotopic-packs", "--test", TESTS.stem]
        status = execute([*command, "--", "--show-output"], ROOT, log)
        starts = (f"passed {self.design.width}", "caught")
        checked, caught = (len(re.findall(f"^{start} ", log.read_text(), re.MULTILINE)) for start in starts)
        if status or not checked or not caught:
            raise Failure(f"the checker's tests failed or did not run; see {log}")
        return Outcome(str(self.design.width), "unbounded", checked, caught)
