// The modular adder against docs/microcode.md, for any operands and modulus.
`include "common.svh"
`include "steps.svh"

module adder (`PORTS);
  `POWER_ON
  ModularAdder dut (.*);

  // A scrub cancels what is in flight.
  `PREVIOUS(scrubs, io_scrub)
  `HISTORY(entered, io_valid, 2)
  `STATE(kept, 3, scrubs ? 0 : {kept[1:0], io_valid})
  wire [3:0] valid = {kept, io_valid};
  `PREVIOUS(given, {io_subtract, io_a, io_b})
  `PREVIOUS(taken, given)
  wire subtract;
  wire [W-1:0] a, b;
  assign {subtract, a, b} = taken;

  // The adder reads the modulus two cycles after the operands.
  wire [W:0] p = {1'b0, io_modulus};
  wire [W:0] sum = {1'b0, a} + {1'b0, b};
  wire [W:0] difference = {1'b0, a} - {1'b0, b};
  wire word_t answer = modular_sum(taken, io_modulus);
  `PREVIOUS(expected, answer)
  `ASSERT(result, valid[3] -> io_result == expected)

  `INVARIANT(enable, dut.valid_past == entered[2:1] && (valid[2:1] & ~entered[2:1]) == 0)
  `INVARIANT(operands, valid[1] -> {dut.subtract_past[0], dut.a, dut.b ^ {W{given[2*W]}}} == given)
  `INVARIANT(first_step, valid[2] ->
      dut.subtract_past[1] == subtract && dut.raw == (subtract ? {!difference[W], W'(difference)} : sum))
  `INVARIANT(correction_sign, valid[2] -> dut.correction == (subtract ? io_modulus : ~io_modulus))

  `COVER(sum_carries_out, valid[2] && !subtract && sum[W] && a < p && b < p)
  `COVER(sum_equals_modulus, valid[2] && !subtract && sum == p && p[0])
  `COVER(borrows_back_to_back, &valid && subtract && difference[W])
endmodule
