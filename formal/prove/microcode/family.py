"""The proof of a family of libraries: every kernel meets the claim of its name, and none does with one wrong sign."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..proof import Failure, Outcome
from .library import Claim, Kernel, kernels


@dataclass(frozen=True)
class Family:
    name: str
    claim: str
    width: int
    claims: Mapping[str, Claim]
    #: What the claims take for granted, by its names in `assumptions`.
    assumed: tuple[str, ...]

    def run(self, directory: Path) -> Outcome:
        proved: list[Kernel] = []
        largest: dict[str, Kernel] = {}
        for kernel in kernels(self.name, self.width, directory):
            name = kernel.name.split("(")[0]
            if name not in self.claims:
                raise Failure(f"the kernel {name} has no claim")
            if kernel in proved:
                continue
            if reason := refutation(self.claims[name], kernel):
                layout = kernel.layout.get("lattice", kernel.layout)
                sizes = "".join(f", {key} {layout[key]}" for key in ("words", "digits", "lanes") if key in layout)
                raise Failure(f"{kernel.name}{sizes}: {reason}")
            proved.append(kernel)
            largest[name] = kernel
        # In the smallest, some terms are always zero.
        mutants = {name: mutant for name, kernel in largest.items() if (mutant := with_wrong_sign(kernel))}
        for name, mutant in mutants.items():
            if not refutation(self.claims[name], mutant):
                raise Failure(f"{name} passes with a wrong sign")
        if not mutants:
            raise Failure("there is no kernel")
        return Outcome(str(self.width), "unbounded", len(proved), len(mutants), frozenset(self.assumed))


def refutation(claim: Claim, kernel: Kernel) -> str | None:
    try:
        claim(kernel)
    except Failure as failure:
        return str(failure)
    return None


def with_wrong_sign(kernel: Kernel) -> Kernel | None:
    """In the last step that has a sign. A kernel that only writes zeros has none."""
    zeros = {("absolute", at) for at, value in enumerate(kernel.constants) if value == 0}
    for at, step in reversed(list(enumerate(kernel.steps))):
        if step.b not in zeros and (step.scale or step.operation in ("add", "sub")):
            operation = {"add": "sub", "sub": "add"}.get(step.operation, step.operation)
            wrong = step._replace(operation=operation, scale=-step.scale)
            return replace(kernel, steps=(*kernel.steps[:at], wrong, *kernel.steps[at + 1 :]))
    return None
