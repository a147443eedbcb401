"""Says what drives each port, for the harnesses whose parts are hollow."""

import re
from xml.etree import ElementTree

from .design import ISA, Design
from .ports import PORTS
from .proof import ROOT, Failure

REGISTERS, SEQUENCER, FUNNEL = "dut.registers", "dut.sequencer", "dut.funnel"
#: Of the fabric's pins, the part and the bus behind each group.
BUSES = {"s_axi": f"{REGISTERS}.io_bus", "m_axi_commands": f"{SEQUENCER}.io_commands", "m_axi_ddr": f"{FUNNEL}.io_ddr"}
PIN = re.compile(r"(s_axi|m_axi_commands|m_axi_ddr|m_axi_data_(\d+))_(aw|ar|w|r|b)(\w+)")
#: Ports that have one name in both parts.
SHARED = re.compile(r"io_(window|job|completion|activity)_\w+")


def behind(pin: str) -> str | None:
    if not (match := PIN.fullmatch(pin)):
        return None
    group, port, channel, field = match.groups()
    bus = BUSES.get(group, f"{SEQUENCER}.io_data_{port}")
    return f"{bus}_{channel}_{field if field in ('valid', 'ready') else 'payload_' + field}"


def cores(design: Design) -> list[str]:
    """Their paths, in the order of their numbers."""
    clusters = [(kind, name) for kind, name in design.instances("Fabric") if kind.startswith("Cluster")]
    return [
        f"dut.{name}.{own}" for cluster, name in clusters for kind, own in design.instances(cluster) if kind == "Core"
    ]


def sources(design: Design) -> dict[str, tuple[str, ...]]:
    """For each sink, the harness's macro and its further arguments."""
    found: dict[str, tuple[str, ...]] = {f"{REGISTERS}.io_megahertz": ("SAME", "megahertz")}
    found |= {"irq": ("LATER", f"{REGISTERS}.io_interrupt"), "busy": ("LATER", f"{REGISTERS}.io_busy")}
    for direction, _, pin in design.ports("Fabric"):
        if inner := behind(pin):
            found |= {pin: ("SAME", inner)} if direction == "output" else {inner: ("SAME", pin)}
    for direction, _, name in design.ports("Sequencer"):
        if SHARED.fullmatch(name):
            sink, source = (SEQUENCER, REGISTERS) if direction == "input" else (REGISTERS, SEQUENCER)
            found[f"{sink}.{name}"] = ("SAME", f"{source}.{name}")
    for direction, _, name in design.ports("Funnel") if design.named("Funnel") else ():
        if name.startswith(("io_commands", "io_data")):
            sink, source = (FUNNEL, SEQUENCER) if direction == "input" else (SEQUENCER, FUNNEL)
            found[f"{sink}.{name}"] = ("SAME", f"{source}.{name}")
    for number, core in enumerate(cores(design)):
        for _, _, name in design.ports("Core"):
            if name.endswith("_to"):
                found[f"{core}.{name}"] = ("LATER", f"{SEQUENCER}.{name}[{number}]")
            elif "_message" in name:
                found[f"{core}.{name}"] = ("LATER_IF", f"{SEQUENCER}.{name}", f"{core}.{name.split('_message')[0]}_to")
            elif name == "io_requests_abort":
                found[f"{core}.{name}"] = ("LATER", f"{SEQUENCER}.{name}")
            elif "_events_" in name:
                found[f"{SEQUENCER}.{name.replace('_0_', f'_{number}_')}"] = ("LATER", f"{core}.{name}")
    return found | {f"{SEQUENCER}.io_reports_writeDue": ("LATER", "`EACH_CORE(io_reports_writeDue)")}


def fabric(design: Design) -> str:
    """A port that has no rule stops the proof."""
    paths, found = cores(design), sources(design)
    parts = [("Registers", REGISTERS), ("Sequencer", SEQUENCER), *(("Core", path) for path in paths)]
    parts += [(kind, FUNNEL) for kind in design.named("Funnel")]
    sinks = {name for direction, _, name in design.ports("Fabric") if direction == "output"}
    sinks |= {
        f"{path}.{name}" for kind, path in parts for direction, _, name in design.ports(kind) if direction == "input"
    }
    # The harness has the rows itself.
    if (missing := [sink for sink in sinks - found.keys() if not re.search(r"\.aclk$|_reports_row_", sink)]) or len(
        paths
    ) != design.cores:
        raise Failure(f"the wiring has {len(paths)} cores, and no rule for {sorted(missing)}")
    lines = [f"`define EACH_CORE(port) {{{', '.join(f'{path}.port' for path in reversed(paths))}}}"]
    for sink, (macro, *arguments) in found.items():
        lines.append(f"`{macro}({sink.replace('.', '_')}_is_wired, {', '.join([sink, *arguments])})")
    resets = " || ".join(
        f"{path}.{'coreReset' if kind == 'Core' else 'reset'} != 1'(age < {4 if kind == 'Core' else 3})"
        for kind, path in parts
    )
    return "\n".join([*lines, f"always_comb if (age >= 2) resets: assert (!({resets}));", ""])


def joined(design: Design, module: str, links: dict[str, str]) -> str:
    """Asserts that ports are equal. Each link is from `instance.prefix` to the prefix of its partners."""
    kinds, text = {name: kind for kind, name in design.instances(module)}, ""
    for own, other in links.items():
        instance, prefix = own.split(".")
        if not (names := [name for _, _, name in design.ports(kinds[instance]) if name.startswith(prefix)]):
            raise Failure(f"{module} has no port {own}")
        for name in names:
            partner = f"dut.{other}{name.removeprefix(prefix)}"
            text += f"`ASSERT({instance}_{name}_is_wired, dut.{instance}.{name} == {partner})\n"
    return text


def dealer(module: str, design: Design) -> str:
    own = range(sum(name.startswith("ports_") for _, name in design.instances(module)))
    each = ", ".join(f"dut.ports_{port}.name" for port in reversed(own))
    links = {f"ports_{port}.io_axi_": f"io_axi_{port}_" for port in own}
    return f"`define EACH_PORT(name) {{{each}}}\n{joined(design, module, links)}"


def registers(design: Design) -> str:
    """The SVD file's offsets, the registers that hold each counter's last events, and the bus."""
    svd = ElementTree.parse(ROOT / "build/verilog/scotopic.svd")
    offsets = {it.findtext("name", "").upper(): int(it.findtext("addressOffset", ""), 0) for it in svd.iter("register")}
    offsets |= {"GLOBAL_WORDS_REGISTER": offsets.pop("GLOBAL_WORDS"), "FABRIC_ID": ISA["fabric"]["id"]}
    events = re.findall(r"= \{\d+'d0, (_zz_(?!_zz)\w+)\};", design.modules["Registers"])
    counted = ", ".join(f"8'(dut.{name})" for name in reversed(events) if name != "_zz_completion_status")
    text = "".join(f"localparam int {name} = {offset};\n" for name, offset in offsets.items())
    return f"{text}`define EVENTS {{{counted}}}\n{joined(design, 'Registers', {'port.io_outer_': 'io_bus_'})}"


def sequencer(design: Design) -> str:
    links = {
        "fetcher.io_axi_0_": "io_commands_",
        **{f"{side}.io_axi_{port}_": f"io_data_{port}_" for side in ("reader", "writer") for port in PORTS},
        "decoder.io_beats_": "fetcher.io_rows_",
        "lookahead.io_decoded_": "decoder.io_commands_",
        "lookahead.io_written": "writer.io_written",
        "reader.io_extents_": "lookahead.io_reads_",
        "mover.io_start_payload_": "lookahead.io_commands_payload_copy_",
        "mover.io_fromDdr_payload_": "reader.io_rows_payload_",
        "mover.io_ddrReserve_": "writer.io_reserve_",
        "mover.io_ddrRow": "writer.io_row",
        "mover.io_coreRow": "io_reports_row_payload",
        "mover.io_writeDue": "io_reports_writeDue",
        "mover.io_coreRead_": "io_requests_read_",
        "mover.io_coreWrite_": "io_requests_write_",
    }
    return joined(design, "Sequencer", links)
