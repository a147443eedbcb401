"""The compiled libraries, and the instructions that each kernel executes."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..design import ISA
from ..proof import ROOT, Failure, execute

DATA_WORDS: int = ISA["core"]["data_words"]
OPERATIONS = {operation["opcode"]: name for name, operation in ISA["instruction"]["ops"].items()}
BASES, FINISHES = ({code: name for name, code in ISA["enums"][kind].items()} for kind in ("base", "finish"))

#: The name of one of the kernel's bases, and an offset from it.
Operand = tuple[str, int]


class Step(NamedTuple):
    #: `add`, `sub`, or how a product finishes.
    operation: str
    #: Of a product.
    scale: int
    dst: Operand
    a: Operand
    b: Operand


@dataclass(frozen=True)
class Kernel:
    name: str
    #: How many of its library's kernels before it have that name.
    variant: int
    steps: tuple[Step, ...]
    width: int
    modulus: int
    constants: tuple[int, ...]
    #: The first address for arguments.
    reserved: int
    layout: dict[str, Any]

    def integers(self, limbs: list[int], words: int = 1) -> list[int]:
        return integers(limbs, words * self.width)


#: Proves something of a kernel, or raises `Failure`.
Claim = Callable[[Kernel], None]


def integers(limbs: list[int], bits: int) -> list[int]:
    count = bits // 64
    return [sum(limb << 64 * i for i, limb in enumerate(limbs[at : at + count])) for at in range(0, len(limbs), count)]


def modulus(limbs: list[int], width: int) -> int:
    """From the rows of a modulus memory. It is zero in a library that never reduces."""
    p, low, high = integers(limbs, width)
    if p and p * (low + (high << width)) % (1 << width + ISA["core"]["scale_bits"]) != 1:
        raise Failure(f"the modulus {p:#x} comes with a wrong inverse")
    return p


def field(bits: int, place: list[int]) -> int:
    return bits >> place[0] & (1 << place[1]) - 1


def walk(program: list[int], entry: int, outer: dict[str, Operand], count: int = 1) -> Iterator[Step]:
    """The steps of a call with these bases."""
    bases = outer | {"absolute": ("absolute", 0)}

    def resolve(operand: int) -> Operand:
        base, offset = bases[BASES[field(operand, ISA["operand"]["base"])]]
        return base, (offset + field(operand, ISA["operand"]["offset"])) % DATA_WORDS

    for _ in range(count):
        for bits in program[entry:]:
            name = OPERATIONS[field(bits, ISA["instruction"]["opcode"])]
            own = {key: field(bits, place) for key, place in ISA["instruction"]["ops"][name]["fields"].items()}
            if name == "ret":
                bases |= {base: (bases[base][0], bases[base][1] + stride) for base, stride in own.items()}
                break
            if name == "call":
                yield from walk(program, own["target"], {base: resolve(own[base]) for base in "xyz"}, own["count"])
                continue
            operation = FINISHES[own["finish"]] if name == "mac" else name
            scale = own.get("scale", 0) * (-1 if own.get("negate") else 1)
            yield Step(operation, scale, resolve(own["dst"]), resolve(own["a"]), resolve(own["b"]))


def kernels(family: str, width: int, directory: Path) -> Iterator[Kernel]:
    """Those of every library of a family at this width."""
    path, log = directory / "libraries.json", directory / "cargo.log"
    command = ["cargo", "run", "--release", "--locked", "--package", "scotopic-kernel-export", "--", str(path)]
    if execute(command, ROOT, log):
        raise Failure(f"the libraries were not exported; see {log}")
    for library in json.loads(path.read_text())[family]:
        if library["width"] == width:
            p, constants = modulus(library["modulus"], width), tuple(integers(library["constants"], width))
            names = [name for name, _ in library["kernels"]]
            for index, (name, entry) in enumerate(library["kernels"]):
                steps = tuple(walk(library["program"], entry, {base: (base, 0) for base in "xyz"}))
                variant = names[:index].count(name)
                yield Kernel(name, variant, steps, width, p, constants, library["reserved"], library["layout"])
