// The modular adder against docs/microcode.md, for any operands and modulus.
`include "common.svh"

module adder (`PORTS);
  `POWER_ON
  ModularAdder dut (.*);

  `HISTORY(valid, io_valid, 2)
  `PREVIOUS(a, io_a)
  `PREVIOUS(b, io_b)
  `PREVIOUS(subtract, io_subtract)

  // The adder reads the modulus a cycle after the operands.
  wire [W:0] p = {1'b0, io_modulus};
  wire [W:0] sum = {1'b0, a} + {1'b0, b};
  wire [W:0] difference = {1'b0, a} - {1'b0, b};
  wire [W+1:0] excess = {1'b0, sum} - {1'b0, p};
  wire corrects = subtract ? difference[W] : !excess[W+1];
  wire [W-1:0] answer = subtract ? W'(corrects ? difference + p : difference) : W'(corrects ? excess : sum);
  `PREVIOUS(expected, answer)

  `ASSERT(result, valid[2] -> io_result == expected)
  `INVARIANT(enable, dut.valid_past == valid[1])
  `INVARIANT(first_step, valid[1] ->
    dut.added != subtract && dut.raw == (subtract ? {!difference[W], W'(difference)} : sum))

  `COVER(sum_carries_out, valid[1] && !subtract && sum[W] && a < p && b < p)
  `COVER(sum_equals_modulus, valid[1] && !subtract && sum == p && p[0])
  `COVER(borrows_back_to_back, &valid && subtract && corrects)
endmodule
