"""Lists the sequencer's ports, lanes and cores for its harnesses."""

from .design import ISA, Design

PORTS = range(ISA["dma"]["data_ports"])

#: With these cuts, DDR and the sequencer's buffers give any commands and any rows at all.
CONTENTS = (
    "dut.fetcher.io_rows_payload_data",
    "dut.reader.io_rows_payload_data",
    *(f"dut.writer.ports_{port}.send_data_payload_data" for port in PORTS),
)


def block(name: str, harness: str, instance: str, pins: str) -> str:
    return (
        f"`define PORT dut.{instance}\n`define AXI(signal) io_{pins}_``signal\n"
        f'if (1) begin : {name}\n`include "{harness}.svh"\nend\n`undef PORT\n`undef AXI\n'
    )


def ports(design: Design) -> str:
    text = block("commands", "read_port", "fetcher.ports_0", "commands")
    for side, harness in (("reader", "read_port"), ("writer", "write_port")):
        text += "".join(block(f"{side}_{port}", harness, f"{side}.ports_{port}", f"data_{port}") for port in PORTS)
        signals = [f"{side}_{port}.signal" for port in reversed(PORTS)]
        text += f"`define EACH_{side.upper()}(signal) {{{', '.join(signals)}}}\n"
        text += f"`define SUM_OF_{side.upper()}S(signal) ({' + '.join(signals)})\n"
    events = (f"io_reports_events_{core}_finished" for core in reversed(range(design.cores)))
    return text + f"`define FINISHED {{{', '.join(events)}}}\n"


def read_port(design: Design, reader: str) -> str:
    """The module of its ports."""
    return design.instances(reader)[0][0]


def lanes(design: Design) -> str:
    each = (f"dut.lanes_{lane}[place]" for lane in reversed(range(design.parameters()["BEATS_PER_WORD"])))
    return f"`define EACH_LANE(place) {{{', '.join(each)}}}\n"


def command(design: Design) -> str:
    """As the queue packs one, and the spans of the writes."""
    fields = [
        name.removeprefix("io_decoded_payload_")
        for _, _, name in design.ports("Lookahead")
        if "decoded_payload" in name
    ]
    writes = (f"dut.writes_{k}_first, dut.writes_{k}_last" for k in reversed(range(ISA["dma"]["pending_writes"])))
    packed = ", ".join(f"of``{field}" for field in reversed(fields))
    return f"`define COMMAND(of) {{{packed}}}\n`define EACH_WRITE {{{', '.join(writes)}}}\n"


def events(design: Design) -> str:
    cores = (f"io_reports_events_{core}_``name" for core in reversed(range(design.cores)))
    pins = (f"io_data_{port}_``name" for port in reversed(PORTS))
    return f"`define EACH_CORE(name) {{{', '.join(cores)}}}\n`define EACH_PORT(name) {{{', '.join(pins)}}}\n"
