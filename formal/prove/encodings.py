"""The fields of isa.toml, as macros for the harnesses."""

from typing import Any

from .design import ISA


def field(name: str, low: int, width: int) -> str:
    return f"`define {name.upper()} {low + width - 1}:{low}\n"


def operations(kind: dict[str, Any]) -> str:
    """`IS_MAC(word)` holds if the word has that opcode, and no bit outside the operation's fields."""
    text, bits = "", kind["bits"]
    for name, operation in kind["ops"].items():
        used = sum((1 << width) - 1 << low for low, width in operation["fields"].values())
        fixed, code = (1 << bits) - 1 ^ used, operation["opcode"] << kind["opcode"][0]
        text += f"`define IS_{name.upper()}(word) (({bits}'(word) & {bits}'h{fixed:x}) == {bits}'h{code:x})\n"
        text += "".join(field(f"{name}_{own}", *place) for own, place in operation["fields"].items())
    return text


def macros() -> str:
    operand = "".join(field(f"operand_{name}", *place) for name, place in ISA["operand"].items())
    return operand + operations(ISA["instruction"]) + operations(ISA["command"])
