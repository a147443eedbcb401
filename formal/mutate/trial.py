"""Tries one mutant against the proofs. Each answer is kept, under a digest of all that it depends on."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from prove.design import Design
from prove.flow import Flow
from prove.model_check import HARNESSES, ModelCheck
from prove.product import Product
from prove.proof import Failure
from prove.wipe import Wipe

from . import equivalence
from .equivalence import Behaviour
from .netlist import Mutation, Netlist

Check = ModelCheck | Product | Flow | Wipe
SOURCES = Path(__file__).parents[1]


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNKNOWN = "undecided"


def sources(package: str, *modules: str) -> str:
    return "".join((SOURCES / package / f"{name}.py").read_text() for name in modules)


def harness(name: str) -> str:
    """With all that it includes, but for what is generated."""
    text = (HARNESSES / name).read_text() if (HARNESSES / name).exists() else ""
    return text + "".join(map(harness, re.findall(r'`include "(.+)"', text)))


def statement(proof: Check) -> str:
    if not isinstance(proof, ModelCheck):
        return sources("prove", "product", "rewriting", "quotients", "polynomial", "flow", "wipe")
    generated = proof.generate(proof.design) if proof.generate else ""
    included = "".join(map(harness, re.findall(r'`include "(.+)"', generated)))
    return f"{harness(f'{proof.harness}.sv')}{generated}{included}{proof.cuts}{proof.hollow}{proof.induction}"


def precedence(module: str, proof: Check) -> tuple[bool, bool, int]:
    """The quick proofs come first, and of those the nearest."""
    is_slow = isinstance(proof, ModelCheck) and bool(proof.parts or proof.given)
    return is_slow, isinstance(proof, Flow | Wipe), proof.modules.index(module)


@dataclass(frozen=True)
class Trials:
    netlist: Netlist
    proofs: list[Check]
    answers: Path

    def behaviour(self, mutation: Mutation) -> Behaviour:
        def compare(directory: Path) -> str:
            try:
                return equivalence.compare(self.netlist.design, self._design(mutation, directory), mutation, directory)
            except Failure:
                return Behaviour.UNKNOWN

        return Behaviour(self._remembered(compare, mutation, sources("mutate", "equivalence", "simulation")))

    def catcher(self, mutation: Mutation) -> str | None:
        """The first proof that fails, of those that include the mutated module."""
        including = (proof for proof in self.proofs if mutation.module in proof.modules)
        ordered = sorted(including, key=partial(precedence, mutation.module))
        return next((proof.name for proof in ordered if self.verdict(mutation, proof) == Verdict.FAILS), None)

    def verdict(self, mutation: Mutation | None, proof: Check) -> Verdict:
        def attempt(directory: Path) -> str:
            design = replace(proof.design, netlists=self._design(mutation, directory).netlists)
            try:
                return Verdict.HOLDS if replace(proof, design=design).holds(directory) else Verdict.FAILS
            except Failure:
                return Verdict.UNKNOWN

        return Verdict(self._remembered(attempt, mutation, proof.name + statement(proof)))

    def _design(self, mutation: Mutation | None, directory: Path) -> Design:
        return self.netlist.mutated(mutation, directory) if mutation else self.netlist.design

    def _remembered(self, work: Callable[[Path], str], mutation: Mutation | None, question: str) -> str:
        text = f"{self.netlist.rtlil.read_text()}{mutation!r}{question}"
        path = self.answers / hashlib.sha256(text.encode()).hexdigest()[:24]
        if not path.exists():
            directory = Path(tempfile.mkdtemp(dir=self.answers.with_name("work")))
            (directory / "answer").write_text(answer := work(directory))
            (directory / "answer").replace(path)
            # The logs of an undecided one stay until the next run.
            if answer != Verdict.UNKNOWN:
                shutil.rmtree(directory)
        return path.read_text()
