"""Checks of the kernels, which are tests of the packs' crate."""

import re
from dataclasses import dataclass
from pathlib import Path

from .design import Design
from .proof import ROOT, Failure, Outcome, execute


@dataclass(frozen=True)
class Kernels:
    name: str
    claim: str
    design: Design
    test: str

    def run(self, directory: Path) -> Outcome:
        log = directory / "cargo.log"
        command = ["cargo", "test", "--release", "--locked", "--package", "scotopic-packs", "--test", self.test]
        status = execute([*command, "--", "--show-output"], ROOT, log)
        starts = (f"passed {self.design.width}", "caught")
        checked, caught = (len(re.findall(f"^{start} ", log.read_text(), re.MULTILINE)) for start in starts)
        if status or not checked or not caught:
            raise Failure(f"the tests failed or did not run; see {log}")
        return Outcome(str(self.design.width), "unbounded", checked, caught)
