"""What stands behind each assumption of a harness. One that is not listed here fails its proof."""

from dataclasses import dataclass
from fnmatch import fnmatch

from .proof import Failure


@dataclass(frozen=True)
class Asserted:
    """By another proof: under this name, or else under its own."""

    proof: str
    name: str | None = None


#: Patterns of names. A sentence is a duty of the world outside the fabric, or a part of the claim.
GROUNDS: dict[str, Asserted | str] = {
    **dict.fromkeys(["cycle_after_shift_is_free", "keeps_or_shifts"], Asserted("datapath")),
    **dict.fromkeys(
        ["adder_is_free", "multiplier_is_free", "quotient_slot_is_free", "tells_of_the_adder"], Asserted("issue")
    ),
    **dict.fromkeys(["modulus_stays", "offered_with_room", "starts_when_idle", "loads_when_idle"], Asserted("core")),
    **dict.fromkeys(["one_finish_a_run", "results_only_in_a_run"], Asserted("core")),
    **dict.fromkeys(["only_idle_cores", "nothing_beside_a_run", "fills_between_results"], Asserted("sequencer")),
    **dict.fromkeys(["job_stays", "window_is_addressable"], Asserted("registers")),
    **dict.fromkeys(["one_kind_at_a_time", "answers_are_taken"], Asserted("registers")),
    **dict.fromkeys(["one_completion_a_job", "no_beat_is_lost"], Asserted("sequencer")),
    **dict.fromkeys(["stripes_find_room", "retires_what_it_holds"], Asserted("sequencer")),
    "scrubs_only_when_idle": Asserted("core"),
    "bursts_stay": Asserted("sequencer", "holds"),
    "bursts_are_legal": Asserted("sequencer", "read_bursts_are_legal"),
    "waits_its_turn": Asserted("sequencer", "serves_no_earlier"),
    "sound_commands": Asserted("decoder", "status"),
    "same_fetch": Asserted("front_end", "keeps_its_program"),
    "same_program": "Programs are public, so both copies get the same.",
    "*_starts_alike": "Both copies start with the same control registers.",
    **dict.fromkeys(["reset_is_held", "idle_in_reset"], "The board holds `aresetn` low for 16 cycles."),
    **dict.fromkeys(["holds", "quiet_after_reset"], "The processor keeps the rules of AXI4-Lite."),
    "aligned": "The firmware writes whole registers.",
    "answers_what_was_asked": "DDR answers only what it was asked. It may stall for ever, or fail.",
    "window_does_not_wrap": "The firmware's window ends within the port's address space, of 40 or 32 bits.",
    "inverse": "The firmware loads an odd modulus with its own inverse.",
    "contract": "Each sum is in range, as the compiler, `wide`, `transforms`, `lattice` and `long` prove.",
    "ring_parameters": "The firmware loads an n that does not start with 128 ones, with -1/n and the powers of R.",
    "sums_fit": "Two digits that are added stay below n plus a digit's range.",
    "residues": "Callers pass words below p, as the kernels leave them.",
    "lattice_parameters": "The firmware derives the reciprocals and offsets from q and t, and each fits its words.",
    "coefficients": "Coefficients are below q, and a joined integer is no larger than its offset.",
}


def ground(assumption: str) -> tuple[str, Asserted | str]:
    """Its pattern, and what stands behind it."""
    for pattern, found in GROUNDS.items():
        if fnmatch(assumption, pattern):
            return pattern, found
    raise Failure(f"nothing stands behind the assumption '{assumption}'; list it in formal/prove/assumptions.py")
