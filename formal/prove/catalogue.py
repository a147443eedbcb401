"""Every proof, with the faults that it must catch. A fault's pattern is a regular expression on generated Verilog."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from . import ports, twin, wiring
from .adders import Adders
from .design import DSP, ISA, Design, Fault
from .dsp import DspModel
from .flow import Flow
from .kernels import Kernels
from .lemmas import Lemmas
from .microcode import coefficients, integers, rings, transform
from .microcode.family import Family
from .model_check import BITWUZLA, YICES, ModelCheck
from .product import Product
from .proof import Proof
from .wipe import Wipe

PROOFS: dict[str, Callable[[str], Proof]] = {}


def listed(build: Callable[[Design], Proof]) -> None:
    PROOFS[build.__name__] = lambda config: build(Design.shipped(config).with_plain_adders())


#: The proofs of modules that only some configurations have, and how those modules' names start.
OPTIONAL = {"adders": "CarrySelect", "funnel": "Funnel"}


def names(config: str) -> list[str]:
    """The proofs that a configuration has."""
    design = Design.shipped(config)
    return [name for name in PROOFS if design.named(OPTIONAL.get(name, ""))]


@listed
def dsp(design: Design) -> Proof:
    faults = (
        Fault("short-shift", DSP, r"\{17\{PCIN\[47\]\}\}, PCIN\[47:17\]", "{16{PCIN[47]}}, PCIN[47:16]"),
        Fault("unsigned-factor", DSP, r"30\{B\[17\]\}", "30{1'b0}"),
        Fault("wrong-register", DSP, r"if \(CEM\)", "if (CEP)"),
    )
    return DspModel("dsp", "the models of the DSPs agree with Yosys's DSP48E1", design, faults)


def adders(config: str) -> Proof:
    design = Design.shipped(config)
    faults = (
        Fault("no-carry-in", design.named("CarrySelect")[0], r"= io_carry;", "= 1'b0;"),
        Fault("no-majority", design.named("CarrySave")[0], r" \| \(io_b & io_c\)", ""),
    )
    return Adders("adders", "the carry-select and carry-save adders add", design, faults)


PROOFS["adders"] = adders


@listed
def scaler(design: Design) -> Proof:
    stage = design.parameters()
    faults = (Fault("late-tile", "Scaler", r"(?s)\A(.*?\.MREG +\()0", r"\g<1>1"),)
    result = (("io_z", stage["SCALED"] - stage["OPERANDS"]),)
    return Product("scaler", "the tiles give b * scale", design, "Scaler", result, faults)


@listed
def multiplier(design: Design) -> Proof:
    latency = design.parameters()["MULTIPLIER_LATENCY"]
    tiles = next(name for name, text in design.modules.items() if re.search(r"\.OPMODE +\(\d'h0?55", text))
    sign = (r"(?s)\A(.*?)\(~ ", r"\1(") if design.named("CarrySave") else (r"(_io_z) - ", r"\1 + ")
    faults = (
        Fault("lost-carry", "Multiplier", r"lowSum\[\d+\]", "1'b0"),
        Fault("wrong-sign", "Multiplier", *sign),
        Fault("wrong-mode-bit", tiles, r"(?s)\A(.*?\.OPMODE +\(\d'h0?)55", r"\g<1>05"),
    )
    result = (("io_low", latency), ("io_high", latency + 1))
    claim = "Karatsuba over the tiles gives x * y, at a fixed latency"
    return Product("multiplier", claim, design, "Multiplier", result, faults)


@listed
def accumulator(design: Design) -> Proof:
    faults = (
        Fault("lost-carry", "Accumulator", r"carry <= (?!1'b0)[^;]+", "carry <= 1'b0", "high_half"),
        Fault(
            "resets-after-a-shift",
            "Accumulator",
            r"(previous_shift <= )io_step_payload_shift",
            r"\g<1>1'b0",
            "low_half",
        ),
        Fault("kept-across-runs", "Accumulator", r"previous_keep <= 1'b0;", "", "low_half"),
    )
    claim = "T is the signed sum of the products"
    return ModelCheck("accumulator", claim, design, "Accumulator", "accumulator", faults, reach=9, induction=2)


@listed
def adder(design: Design) -> Proof:
    faults = (Fault("ignored-carry", "ModularAdder", r"raw\[\d+\] \|\| ", "", "result"),)
    claim = "a + b and a - b mod p, three cycles later"
    return ModelCheck("adder", claim, design, "ModularAdder", "adder", faults, reach=6, induction=2)


NO_QUOTIENT_FIX = Fault("no-quotient-fix", "Datapath", r" \+ fixes_\d+", "", "third_pass")
NO_LIFT = Fault("no-lift", "Datapath", r"(assign minuend_lift = )", r"\g<1>0 & ", "subtraction")


def carried(design: Design) -> str:
    """The registers that carry a and the quotient's fix from stage to stage, the last first."""
    text = ""
    for macro, names in {"HELD_A": "heldA", "HELD_FIX": r"fixes_\d+"}.items():
        chain = sorted(set(re.findall(rf"^ +({names}) <=", design.modules["Datapath"], re.MULTILINE)))
        text += f"`define {macro} {{{', '.join(f'dut.{name}' for name in reversed(chain))}}}\n"
    return text


@listed
def datapath(design: Design) -> Proof:
    faults = (NO_QUOTIENT_FIX, NO_LIFT)
    units = ("scaler.io_z", "multiplier.io_low", "multiplier.io_high", "accumulator.io_low", "accumulator.io_high")
    cuts = tuple(f"dut.{signal}" for signal in (*units, "adder.io_result"))
    claim = "each unit gets the right words in the right cycle"
    reach = design.timing["mac_latency"] + 1
    return ModelCheck(
        "datapath",
        claim,
        design,
        "Datapath",
        "datapath",
        faults,
        reach,
        induction=2,
        cover_engine=YICES,
        cuts=cuts,
        generate=carried,
    )


@listed
def montgomery(design: Design) -> Proof:
    return Lemmas("montgomery", "those steps give T / R mod p, below p, for every odd p", design)


@listed
def whole(_: Design) -> Proof:
    design = Design.narrow()
    faults = tuple(replace(fault, breaks="congruent") for fault in (NO_QUOTIENT_FIX, NO_LIFT))
    claim = "the uncut datapath gives (s a b + s' a' b') / R mod p, below p"
    reach = design.timing["mac_latency"] + 3
    return ModelCheck("whole", claim, design, "Datapath", "whole", faults, reach, induction=None, engine=BITWUZLA)


def scoreboard_address(design: Design) -> str:
    planes = (f"dut.scoreboard_planes_{bit}[k]" for bit in reversed(range(design.parameters()["ADDRESS_BITS"])))
    return f"`define SCOREBOARD_ADDRESS(k) {{{', '.join(planes)}}}\n"


@listed
def issue(design: Design) -> Proof:
    faults = (
        Fault("missed-operand", "Issue", r"\(queue_next_b == head_dst\)", "1'b0", "no_hazard"),
        Fault("no-gap-after-shift", "Issue", r" \|\| shifted_past\[0\]", "", "multiplier_is_free"),
        Fault("repeated-entry", "Issue", r"queue_popped \+ 4'b0001", "queue_popped", "in_order"),
    )
    claim = "no hazard; in order; each result written once, at its latency"
    reach = design.timing["mac_latency"] + 4
    return ModelCheck(
        "issue",
        claim,
        design,
        "Issue",
        "issue",
        faults,
        reach,
        cover_engine=YICES,
        fault_engine=YICES,
        generate=scoreboard_address,
    )


def offsets(design: Design) -> str:
    sizes = design.parameters()
    planes = (f"dut.planes_{bit}[k]" for bit in reversed(range(sizes["ADDRESS_BITS"])))
    lanes = (f"of``io_lanes_{lane}" for lane in reversed(range(sizes["LANES"])))
    return f"`define PLANES(k) {{{', '.join(planes)}}}\n`define EACH_LANE(of) {{{', '.join(lanes)}}}\n"


@listed
def index(design: Design) -> Proof:
    faults = (
        Fault("wrong-operand", "Index", r"(assign io_b = [^;]+moves)B", r"\1A", "read_offsets"),
        Fault("late-offset", "Index", r"assign io_write = [^;]+", "assign io_write = offset", "write_offset"),
    )
    claim = "a secret offset moves the operands that ask for it, and no others"
    reach = design.timing["mac_latency"] + 6
    return ModelCheck(
        "index",
        claim,
        design,
        "Index",
        "index",
        faults,
        reach,
        cover_engine=YICES,
        fault_engine=YICES,
        generate=offsets,
    )


@listed
def front_end(design: Design) -> Proof:
    faults = (
        Fault("wrong-scale", "FrontEnd", r"(payload_scale = )word\[46 : 40\]", r"\1word[45 : 40]", "scale_and_finish"),
        Fault("wrong-base", "FrontEnd", r"(_zz_operands_1 = frame_bases_)1", r"\g<1>0", "operands"),
        Fault("early-return", "FrontEnd", r"(frame_remaining != 12'h00)1", r"\g<1>2", "offers_each_once"),
    )
    claim = "fetch, decode, calls and returns follow isa.toml, cycle by cycle"
    return ModelCheck("front_end", claim, design, "FrontEnd", "front_end", faults, reach=12, fault_engine=BITWUZLA)


#: With this cut, a core runs any program at all.
FETCHED = "frontEnd.program_1_spinal_port1"


@listed
def core(design: Design) -> Proof:
    faults = (
        Fault("wrong-port", "Core", r"(_payload_)b( \+ \w+_io_b\))", r"\1a\2", "operand_b"),
        Fault("short-inverse", "Core", r"\{modulus_2,", "{7'b0,", "inverse_as_written"),
        Fault("early-finish", "Core", r"(events_running = \(\w+) \|\| \w+", r"\1", "idle_when_finished"),
    )
    claim = "operands are the last words written; a finished core is idle"
    return ModelCheck(
        "core",
        claim,
        design,
        "Core",
        "core",
        faults,
        reach=16,
        induction=3,
        fault_engine=BITWUZLA,
        cuts=("dut.datapath.io_result", f"dut.{FETCHED}"),
        generate=offsets,
    )


@listed
def twins(design: Design) -> Proof:
    faults = (
        Fault("skips-zero", "Core", r"(\.io_hasRoom +\(\w+) *\), //i", r"\1 || data_a_word == 0), //i", "_agrees"),
        Fault("data-address", "Core", r"(assign data_writeAddress = )", r"\1modulus_0[0] ^ ", "same_names"),
        Fault("offset-stalls", "Core", r"(\.io_hasRoom +\(\w+) *\), //i", r"\1 && index.io_b == 0), //i", "_agrees"),
        Fault("late-finish", "Core", r"(assign events_running = )", r"\1data_b_word[0] || ", "same_outputs"),
    )
    claim = "two cores on different data agree on all control and timing"
    reads = (FETCHED, "data_a_words_spinal_port1", "data_b_words_spinal_port1")
    cuts = tuple(f"{core}.{read}" for core in ("one", "two") for read in reads)
    return ModelCheck("twins", claim, design, "Core", "twin", faults, reach=16, cuts=cuts, generate=twin.second_core)


@listed
def wipe(design: Design) -> Proof:
    faults = (
        Fault("keeps-the-sum", "Accumulator", r"high <= \d+'h0;", "", "dut.accumulator.high"),
        Fault("short-sweep", "Datapath", r"(minuend_sweep_address \+ 4'b00)01", r"\g<1>10", "dut.minuend_ring"),
    )
    return Wipe("wipe", "a wipe leaves no data in a core's pipelines or its accumulator", design, faults)


@listed
def registers(design: Design) -> Proof:
    faults = (
        Fault("writes-first", "SingleAccess", r"writeWentLast <= 1'b1", "writeWentLast <= 1'b0", "reads_are_answered"),
        Fault("dropped-answer", "SingleAccess", r"if\(io_inner_b_halfPipe_fire\)", "if(io_inner_b_rValid)", "holds"),
        Fault("shifted-window", "Registers", r"(assign io_window_base = )", r"\g<1>1 + ", "window_as_written"),
    )
    claim = "AXI4-Lite; every access answered; the window is as written"
    return ModelCheck("registers", claim, design, "Registers", "registers", faults, reach=24, engine="abc pdr")


@listed
def access(design: Design) -> Proof:
    faults = (Fault("unfolded", "SingleAccess", r"< 12'h100", "< 12'h200", "ar_passes"),)
    claim = "each transfer passes unchanged between the bus and the map"
    return ModelCheck("access", claim, design, "SingleAccess", "access", faults, reach=6)


@listed
def register_map(design: Design) -> Proof:
    faults = (
        Fault(
            "wrong-counter", "Registers", r"(instructions <= \()instructions", r"\1core_cycles", "reads_its_register"
        ),
        Fault("no-limit", "Registers", r"(next_cycleLimit = )job_cycle_limit", r"\g<1>0", "offers_jobs_in_order"),
    )
    return ModelCheck(
        "register_map",
        "each register, queue and counter holds what the SVD file says",
        design,
        "Registers",
        "register_map",
        faults,
        reach=12,
        fault_engine=BITWUZLA,
        hollow=("SingleAccess",),
        generate=wiring.registers,
    )


@listed
def decoder(design: Design) -> Proof:
    faults = (
        Fault("wrong-row", "Decoder", r"(assign parse_result_copy_destination = )", r"\g<1>1 + ", "fields"),
        Fault("long-copy", "Decoder", r"io_window_beats <=", "io_window_beats <", "status"),
    )
    claim = "each command gets the fields and the verdict of isa.toml"
    return ModelCheck("decoder", claim, design, "Decoder", "decoder", faults, reach=6)


@listed
def mover(design: Design) -> Proof:
    faults = (
        Fault(
            "wrong-row",
            "Mover",
            r"(scatter_address <= io_start_payload_destination)",
            r"\1 + 1",
            "writes_its_destination",
        ),
        Fault(
            "wipes-with-a-row",
            "Mover",
            r"ofCore_past\[4\] \? io_coreRow",
            "1'b1 ? io_coreRow",
            "zero_is_zero",
        ),
    )
    claim = "a copy moves the rows that it names; a wipe writes zeros"
    return ModelCheck("mover", claim, design, "Mover", "mover", faults, reach=11, fault_engine=BITWUZLA)


@listed
def lookahead(design: Design) -> Proof:
    faults = (
        Fault("short-read", "Lookahead", r"(assign io_reads_payload_more = )", r"\g<1>1 ^ ", "reads_its_rows"),
        Fault("overtakes", "Lookahead", r"\(isClear && io_reads_ready\)", "io_reads_ready", "waits_for_earlier_writes"),
    )
    claim = "commands wait in order, and read ahead but never past a write"
    return ModelCheck("lookahead", claim, design, "Lookahead", "lookahead", faults, reach=9, generate=ports.command)


@listed
def bursts(design: Design) -> Proof:
    faults = (Fault("same-page", "Bursts", r"\+ 28'h0000001", "+ 28'h0", "in_order"),)
    return ModelCheck(
        "bursts", "a run of beats is cut only at a page's end", design, "Bursts", "bursts", faults, reach=8
    )


def dealing(name: str, claim: str, design: Design, module: str) -> Proof:
    faults = (Fault("skips-a-row", module, r"(rest_more - \d+'h0+)8", r"\g<1>9", "cuts_stripes"),)
    hollow, generate = (ports.read_port(design, module),), partial(wiring.dealer, module)
    return ModelCheck(name, claim, design, module, "reader", faults, reach=7, hollow=hollow, generate=generate)


def answering(name: str, claim: str, design: Design, module: str, fault: Fault) -> Proof:
    return ModelCheck(
        name,
        claim,
        design,
        module,
        "read_rows",
        (fault,),
        reach=9,
        fault_engine=BITWUZLA,
        hollow=("Bursts",),
        generate=ports.lanes,
    )


@listed
def fetcher(design: Design) -> Proof:
    claim = "a job's commands are asked for in order"
    return dealing("fetcher", claim, replace(design, width=ISA["command"]["bits"]), "Fetcher")


@listed
def fetch_rows(design: Design) -> Proof:
    module = ports.read_port(design, "Fetcher")
    fault = Fault("hides-an-error", module, r"(assign io_rows_payload_failed = )", r"\g<1>0 && ", "marks_its_rows")
    claim = "the commands are the beats that were asked for"
    return answering("fetch_rows", claim, replace(design, width=ISA["command"]["bits"]), module, fault)


@listed
def reader(design: Design) -> Proof:
    return dealing("reader", "a read is dealt to the ports, and collected in order", design, "DdrReader")


@listed
def read_rows(design: Design) -> Proof:
    module, lanes = ports.read_port(design, "DdrReader"), "lanes_{}_spinal_port1,lanes_{}_"
    fault = Fault("swapped-lanes", module, lanes.format(1, 0), lanes.format(0, 1), "gives_its_beat")
    return answering("read_rows", "a port's rows are the beats that it asked for", design, module, fault)


@listed
def writer(design: Design) -> Proof:
    faults = (Fault("overlaps", "DdrWriter", r"first <= \(first \+ [^;]+", "first <= first", "cuts_stripes"),)
    claim, generate = "a write is dealt to the ports, and its rows follow", partial(wiring.dealer, "DdrWriter")
    return ModelCheck(
        "writer", claim, design, "DdrWriter", "writer", faults, reach=11, hollow=("WritePort",), generate=generate
    )


@listed
def write_rows(design: Design) -> Proof:
    faults = (Fault("one-row", "WritePort", r"fill_row <= \(fill_row \+ [^;]+", "fill_row <= 0", "counts"),)
    claim = "a port's beats are the rows that it was given"
    return ModelCheck("write_rows", claim, design, "WritePort", "write_rows", faults, reach=9, hollow=("Bursts",))


@listed
def dispatch(design: Design) -> Proof:
    faults = (
        Fault("no-window", "Sequencer", r"window_beats <= io_window_beats", "window_beats <= -1", "against_its_window"),
    )
    claim, hollow = "the sequencer's parts are wired together", tuple(kind for kind, _ in design.instances("Sequencer"))
    return ModelCheck(
        "dispatch", claim, design, "Sequencer", "dispatch", faults, reach=7, hollow=hollow, generate=wiring.sequencer
    )


@listed
def job(design: Design) -> Proof:
    faults = (Fault("late-time-out", "Sequencer", r"<= cycles\)", "< cycles)", "drives_the_cores"),)
    claim = "a job's phases, status and cycles; no write overtakes a read"
    hollow = tuple(kind for kind, _ in design.instances("Sequencer"))
    return ModelCheck("job", claim, design, "Sequencer", "job", faults, reach=9, hollow=hollow, generate=ports.events)


@listed
def sequencer(design: Design) -> Proof:
    faults = (
        Fault("crosses-page", "Bursts", r"(assign next_payload_more = )[^;]+", r"\1rest_more", "read_bursts_are_legal"),
        Fault(
            "no-last-at-page", "WritePort", r"(payload_last = \(send_endsStripe) \|\|", r"\1 &&", "data_cut_at_pages"
        ),
        Fault("long-copy", "Decoder", r"io_window_beats <=", "io_window_beats <", "writes_stay_inside"),
        Fault("long-job", "Sequencer", r"(assign when_\w+ = \(\w+ < )jobEnd", r"\1jobEnd - 1", "reads_stay_inside"),
        Fault(
            "skips-a-core",
            "Sequencer",
            r"(dispatch_started_regNext <= dispatch_started)",
            r"\1 >> 1",
            "starts_every_named_core",
        ),
        Fault("fills-at-any-time", "Mover", r"scatter_cores & io_writeDue", "0", "fills_between_results"),
    )
    parts = (
        "*decoded_inside",
        "*queued_inside",
        "un*_inside",
        "*_inside",
        "commands_*",
        "*_turn",
        "*_places",
        "*_answers",
        "writer_*",
        "reads_*",
        "writes_*",
    )
    claim = "AXI4, 4 KiB pages; DMA inside the window; cores served in turn"
    return ModelCheck(
        "sequencer",
        claim,
        design,
        "Sequencer",
        "sequencer",
        faults,
        reach=36,
        parts=parts,
        cuts=ports.CONTENTS,
        generate=ports.ports,
    )


def given_sequencer(name: str, claim: str, design: Design, faults: tuple[Fault, ...], induction: int) -> Proof:
    """Its harness assumes all that `sequencer` asserts."""
    cuts = tuple(f"given.{signal}" for signal in ports.CONTENTS)
    return ModelCheck(
        name, claim, design, "Sequencer", name, faults, 36, induction, cuts=cuts, given="given", generate=ports.ports
    )


@listed
def progress(design: Design) -> Proof:
    faults = (Fault("never-room", "WritePort", r"(assign io_hasRoom = )[^;]+", r"\g<1>1'b0", "never_stalls"),)
    claim = "a job stalls only while DDR or a running core keeps it waiting"
    return given_sequencer("progress", claim, design, faults, induction=9)


@listed
def ranking(design: Design) -> Proof:
    faults = (Fault("endless-copy", "Mover", r"gather_more - 16'h0001", "gather_more", "steps_are_finite"),)
    claim = "each step lowers a job's rank, so every command is served"
    return given_sequencer("ranking", claim, design, faults, induction=2)


@listed
def funnel(design: Design) -> Proof:
    faults = (
        Fault("swapped-halves", "Funnel", r"(data_0_r_payload_data = )\{(\w+),(\w+)\}", r"\1{\3,\2}", "gives_beats"),
        Fault("forgets-an-error", "Funnel", r"(writes_earlier <= )\(", r"\g<1>0 & (", "answers_bursts"),
    )
    claim = "AXI3; the ports' beats and answers pass unchanged and in order"
    return ModelCheck("funnel", claim, design, "Funnel", "funnel", faults, reach=24)


@listed
def fabric(design: Design) -> Proof:
    faults = (
        Fault("no-window", "Fabric", r"(\.io_window_base +\()[^)]+(\), //i)", r"\g<1>0\2", "window_base_is_wired"),
        Fault(
            "wrong-core",
            "Cluster",
            r"(io_requests_run_to_regNext <= io_requests_run_to)",
            r"\1 >> 1",
            "run_to_is_wired",
        ),
    )
    claim = "every port of the registers, sequencer and cores is wired right"
    hollow = ("Registers", "Sequencer", "Core", *design.named("Funnel"))
    return ModelCheck(
        "fabric",
        claim,
        design,
        "Fabric",
        "fabric",
        faults,
        reach=6,
        induction=3,
        hollow=hollow,
        generate=wiring.fabric,
    )


@listed
def flow(design: Design) -> Proof:
    faults = (
        Fault("stalls-on-data", "Mover", r"(assign io_fromDdr_ready = )", r"\1io_fromDdr_payload_data != 0 && ", "irq"),
        Fault("counts-data", "Core", r"(assign events_multiplying = )", r"\1data_a_word[0] && ", "s_axi_rdata"),
    )
    return Flow("flow", "no address, handshake, interrupt or counter depends on data", design, faults)


@listed
def kernels(design: Design) -> Proof:
    return Kernels("kernels", "no uninitialised read, stray write or accumulator overflow", design, "seeded_faults")


@listed
def formulas(design: Design) -> Proof:
    return Kernels("formulas", "the compiled tower and point formulas are their definitions", design, "formulas")


@listed
def wide(design: Design) -> Proof:
    claim = "products, sums and powers modulo n or n^2 are their formulas"
    return Family("wide", claim, design.width, rings.CLAIMS, ("ring_parameters", "sums_fit"))


@listed
def transforms(design: Design) -> Proof:
    claim = "each step of a transform takes remainders, or undoes that"
    return Family("transforms", claim, design.width, transform.CLAIMS, ("residues",))


@listed
def lattice(design: Design) -> Proof:
    claim = "coefficients are lifted, cut, joined, rounded and reduced exactly"
    return Family(
        "lattice", claim, design.width, coefficients.CLAIMS, ("lattice_parameters", "coefficients", "residues")
    )


@listed
def long(design: Design) -> Proof:
    claim = "sums of long integers, forms and CNT's rows are their formulas"
    return Family("long", claim, design.width, integers.CLAIMS, ("residues",))
