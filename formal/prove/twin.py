"""Lists a core's control signals for harness/twin.sv.

A register counts as control unless it is named here as data, so one that is added later is compared by default.
"""

import re
from collections.abc import Iterator

from .design import Design
from .proof import Failure

DATA = {
    "Core": r"data_[ab]_word\w*|modulus_\d|io_requests_write_message_regNextWhen_content_row",
    "Datapath": r"\w*(heldA|sumTop|fixes)\w*|x|y|minuend_(lowWord|unlifted|entering|value|ring)",
    "Index": r"(_zz_)?offset|planes_\d+",
    r"Multiplier|Scaler|Product\w+|Replica": r".*",
    "Accumulator": r"low|high|carry",
    "ModularAdder": r"a|b|raw|outOfRange|either_\d",
}
ROW_IN, ROW_OUT = "io_requests_write_message_content_row", "io_reports_row_payload"
DATA_MEMORIES = ("data_a_words", "data_b_words")
PROGRAM = "program_1"
# A scrubber is control, though it shares its module with the replicas that carry data.
SCRUBBER = re.compile(r"\.scrubber\w*$")
REGISTER = re.compile(r"\breg +(?:\[\d+:0\] +)?(\w+)(?: \[0:(\d+)\])?;")


def hierarchy(design: Design, module: str, path: str) -> Iterator[tuple[str, str]]:
    yield module, path
    for kind, name in design.instances(module):
        yield from hierarchy(design, kind, f"{path}.{name}")


def is_data(module: str, path: str, register: str) -> bool:
    if SCRUBBER.search(path):
        return False
    return any(re.fullmatch(modules, module) and re.fullmatch(names, register) for modules, names in DATA.items())


def addresses(text: str, memory: str) -> tuple[str, str]:
    """Where a memory with one port of each kind is read, and where it is written."""
    (read,), (written,) = re.findall(rf"<= {memory}\[(\w+)\]", text), re.findall(rf"{memory}\[(\w+)\] <=", text)
    return read, written


def second_core(design: Design) -> str:
    """The second core, and macros that gather a core's control state, enables, addresses and outputs."""
    ports = design.ports("Core")
    groups: dict[str, list[str]] = {"ENABLES": [], "ADDRESSES": []}
    registers: list[str] = []
    groups["OUTPUTS"] = [f"of.{name}" for direction, _, name in ports if direction == "output" and name != ROW_OUT]
    for module, path in hierarchy(design, "Core", "of"):
        text = design.modules[module]
        groups["ENABLES"] += [f"{path}.{name}" for name in sorted(set(re.findall(r"\bif\((\w+)\)", text)))]
        for name, last in REGISTER.findall(text):
            if last and name not in DATA_MEMORIES:
                groups["ADDRESSES"] += [f"{path}.{index}" for index in re.findall(rf"\b{name}\[(\w+)\]", text)]
            if name != PROGRAM and not is_data(module, path, name):
                entries = [f"[{index}]" for index in range(int(last) + 1)] if last else [""]
                registers += [f"{path}.{name}{entry}".removeprefix("of.") for entry in entries]
    (read_a, written), (read_b, written_b) = (addresses(design.modules["Core"], memory) for memory in DATA_MEMORIES)
    if written != written_b:
        raise Failure("the two copies of the data memory are written at different addresses")
    groups |= {"WRITTEN": [f"of.{written}"], "READ_A": [f"of.{read_a}"], "READ_B": [f"of.{read_b}"]}
    unconnected = "".join(f".{name}(), " for direction, _, name in ports if direction == "output")
    macros = [f"`define {group}(of) {{{', '.join(signals)}}}\n" for group, signals in groups.items()]
    comparisons = (f"`SAME({re.sub(r'[^a-zA-Z0-9]', '_', name)}_agrees, {name})" for name in registers)
    macros.append(f"`define EACH_REGISTER {' '.join(comparisons)}\n")
    return f"Core two ({unconnected}.{ROW_IN}(other_row), .*);\n" + "".join(macros)
