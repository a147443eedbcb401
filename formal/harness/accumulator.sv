// The accumulator's two skewed, sometimes inverted halves against one signed sum T, for any products.
`include "common.svh"
`include "step_rules.svh"
`include "steps.svh"

module accumulator (`PORTS);
  `POWER_ON
  Accumulator dut (.*);
  step_rules #(.ASSUMED(1)) rules (.aclk, .reset, .valid(io_step_valid), .keep(io_step_payload_keep),
      .shift(io_step_payload_shift));

  `HISTORY(step, io_step_valid, 3)
  `HISTORY(clear, io_clear, 2)
  `PREVIOUS(scrubs, io_scrub)
  `HISTORY(negate, io_step_payload_negate, 2)
  `HISTORY(keep, io_step_payload_keep, 2)
  `HISTORY(shift, io_step_payload_shift, 2)

  // The model takes a step two cycles late, when the whole product is there. T means nothing before the first clear,
  // or after a scrub.
  `PREVIOUS(product_low, io_productLow)
  wire signed [SUM_BITS-1:0] product = SUM_BITS'({io_productHigh, product_low});
  logic signed [SUM_BITS-1:0] t, last_sum;
  wire signed [SUM_BITS-1:0] sign = {SUM_BITS{negate[2]}};
  wire signed [SUM_BITS-1:0] sum = accumulated(t, product, negate[2]);
  logic defined, summed;
  always_ff @(posedge aclk) begin
    if (step[2]) begin
      t <= keep[2] ? sum : shift[2] ? sum >>> W : 0;
      last_sum <= sum;
      summed <= defined;
    end
    if (clear[2]) begin
      t <= 0;
      defined <= 1;
    end
    if (reset || scrubs) {defined, summed} <= 0;
  end

  `ASSERT(low_half, step[2] && defined -> io_low == sum[RADIX_BITS-1:0])
  `ASSERT(high_half, summed -> io_high == last_sum[SUM_BITS-1:RADIX_BITS])

  // Bit k says that a step of age k continues the sum, or its shifted part.
  `HISTORY(kept, dut.previous_keep, 2)
  `HISTORY(moved, dut.previous_shift, 2)
  `HISTORY(flipped, dut.flip_past, 1)
  wire [2:0] continues = kept | moved;
  wire [2:0] cleared = {defined, defined || clear[2], defined || clear[2:1] != 0};
  wire [2:0] inverted = {dut.highInverted, dut.lowInverted, dut.previous_negate};
  for (genvar k = 1; k <= 2; k++) begin : stage
    `INVARIANT(modes, cleared[k-1] ->
      {kept[k-1], moved[k-1]} == (clear[k] ? 2'b0 : step[k] ? {keep[k], shift[k]} : {kept[k], moved[k]}))
    `INVARIANT(signs, step[k] ? inverted[k-1] == negate[k] :
      (summed || k == 1 && step[2] -> inverted[k-1] == inverted[k]))
    `INVARIANT(flips, step[k] && cleared[k] -> flipped[k-1] == (negate[k] ^ (inverted[k] && continues[k])))
  end
  `INVARIANT(timelines, dut.valid_past == step[2:1] && dut.negate_past == negate[2:1] &&
      {dut.keep_past, dut.shift_past} == {kept[1], moved[1]})
  `INVARIANT(gap, rules.shifts[1] == (step[1] && shift[1]) && !(&step[2:1] && shift[2]))
  `INVARIANT(one_mode, (kept & moved & cleared) == 0 && (keep & shift & step[2:0]) == 0)
  `INVARIANT(order, summed -> defined)
  `INVARIANT(low_sum, step[2] && defined -> {dut.carry, dut.low} == {1'b0, RADIX_BITS'(sign ^ t)} + {1'b0, product_low})
  `INVARIANT(low_holds, summed && !step[2] -> io_low == last_sum[RADIX_BITS-1:0])
  `INVARIANT(base, defined -> t == (kept[2] ? last_sum : moved[2] ? last_sum >>> W : 0) && (continues[2] -> summed))

  `COVER(negative_sum, summed && step[3] && last_sum < 0 && step[2] && sum > 0)
  `COVER(carries_a_shift, defined && step[2] && moved[2] && t < -1)
endmodule
