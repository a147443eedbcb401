"""The runner's own guards, and the rewriting on netlists small enough to check by eye."""

import json
import tempfile
import unittest
from dataclasses import replace
from itertools import product
from pathlib import Path

from mutate.simulation import is_asserted
from prove.adders import Adders
from prove.catalogue import PROOFS, names
from prove.design import Design, Fault
from prove.flow import Flow
from prove.model_check import ModelCheck
from prove.product import Product
from prove.proof import NATIVE_YOSYS, Failure, Outcome, yosys
from prove.quotients import Quotients, bounds
from prove.report import linked
from prove.rewriting import Evaluation, Word
from prove.wipe import Wipe

CONFIG = "zcu102-384"
X, Y = Word.variable("x", 4), Word.variable("y", 4)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Rewriting(Case):
    def equals(self, body: str, expected: Quotients) -> bool:
        """Whether z in cycle 1 is shown to be `expected`, for x and y in cycle 0."""
        ports = "input aclk, other, input [3:0] x, y, output reg [7:0] z"
        (self.directory / "m.v").write_text(f"module m({ports}); always @(posedge aclk) {body}; endmodule")
        yosys(self.directory, "read_verilog m.v; proc; opt_clean; write_json m.json")
        module = json.loads((self.directory / "m.json").read_text())["modules"]["m"]
        return not (Evaluation(module, {("x", 0): X, ("y", 0): Y}, {}).signals([("z", 1)]) - expected).terms

    def test_tiles_add_up(self) -> None:
        self.assertTrue(self.equals("z <= x[1:0] * y + {{2'b0, x[3:2]} * {2'b0, y}, 2'b0}", X.value * Y.value))

    def test_a_dropped_carry_is_no_sum(self) -> None:
        self.assertTrue(self.equals("z <= x + y", X.value + Y.value))
        self.assertFalse(self.equals("z <= {4'b0, x + y}", X.value + Y.value))

    def test_a_difference_is_exact_only_if_it_cannot_be_negative(self) -> None:
        self.assertTrue(self.equals("z <= x - y + y", X.value))
        self.assertFalse(self.equals("z <= x - y", X.value - Y.value))

    def test_nothing_unknown_is_guessed(self) -> None:
        for body in ("if (other) z <= x", "z <= z + x", "z <= x ^ y", "z <= $signed(x) * $signed(y)"):
            with self.subTest(body), self.assertRaises(Failure):
                self.equals(body, X.value)

    def test_bounds_hold_every_value(self) -> None:
        interval = bounds(X.value * Y.above(2) - (X.above(1) << 3) * Y.value + Quotients.of(5))
        values = [x * (y >> 2) - 8 * (x >> 1) * y + 5 for x, y in product(range(16), repeat=2)]
        assert interval
        self.assertLessEqual(interval[0], min(values))
        self.assertGreaterEqual(interval[1], max(values))


class Guards(Case):
    def test_a_fault_must_change_exactly_one_place(self) -> None:
        for pattern, replacement in (("absent", ""), ("io_valid", "1"), ("endmodule", "endmodule")):
            with self.subTest(pattern), self.assertRaisesRegex(Failure, "must change one place"):
                Design.shipped(CONFIG).seeded(Fault("any", "ModularAdder", pattern, replacement))

    def test_the_slow_proofs_faults_still_apply_and_leave_verilog(self) -> None:
        proofs = (PROOFS[name](config) for config in (CONFIG, "zedboard") for name in names(config) if name != "whole")
        seeded = (proof for proof in proofs if isinstance(proof, ModelCheck | Product | Flow | Wipe | Adders))
        modules = {proof.design.seeded(fault).modules[fault.module] for proof in seeded for fault in proof.faults}
        (self.directory / "seeded.v").write_text("".join(modules))
        yosys(self.directory, "read_verilog -sv -defer -overwrite seeded.v")

    def test_an_assumption_needs_the_assertion_that_discharges_it(self) -> None:
        proof, bare = PROOFS["issue"](CONFIG), Outcome("384", "unbounded", 1, 1)
        for assumed, asserted, expected in [
            ("offered_with_room", "offered_with_room", Outcome),
            ("offered_with_room", "another", Failure),
            ("unlisted", "unlisted", Failure),
        ]:
            issue, core = replace(bare, assumed=frozenset([assumed])), replace(bare, asserted=frozenset([asserted]))
            self.assertIsInstance(linked({"issue": (proof, issue), "core": (proof, core)})["issue"][1], expected)

    def test_a_failed_proof_leaves_a_waveform(self) -> None:
        for name in ("scaler", "issue") if NATIVE_YOSYS.exists() else ("issue",):
            proof, directory = PROOFS[name](CONFIG), self.directory / name
            assert isinstance(proof, ModelCheck | Product)
            directory.mkdir()
            with self.subTest(name), self.assertRaisesRegex(Failure, r"waveform: .*\.vcd"):
                replace(proof, design=proof.design.seeded(proof.faults[0])).run(directory)
            self.assertTrue(any(directory.rglob("*.vcd")))

    def test_parts_do_not_prove_each_other(self) -> None:
        """The fault breaks several assertions at once. Assuming the others in that same cycle would hide it."""
        proof = PROOFS["issue"](CONFIG)
        assert isinstance(proof, ModelCheck)
        broken = proof.design.seeded(Fault("any", "Issue", r"queue_held <= 5'h0", "queue_held <= 5'h1"))
        with self.assertRaisesRegex(Failure, "part-0"):
            replace(proof, design=broken, parts=("busy_until_done",)).run(self.directory)


class Simulation(Case):
    def test_it_finds_what_needs_an_input_held_and_nothing_that_cannot_happen(self) -> None:
        for condition, expected in (("count == 40", True), ("count == 40 && !was_up", False)):
            (self.directory / "m.v").write_text(
                f"module m(input c, up, output bad); reg [7:0] count = 0; reg was_up = 0; assign bad = {condition};\n"
                "always @(posedge c) begin count <= up ? count + 1 : 0; was_up <= up; end endmodule"
            )
            yosys(self.directory, "read_verilog m.v; proc; techmap; aigmap; opt_clean; write_aiger -zinit m.aig")
            self.assertEqual(is_asserted(self.directory / "m.aig"), expected)
