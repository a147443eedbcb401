// The datapath's routing: each unit gets the right words in the right cycle, whatever else is in flight.
// The units' outputs are cut, so they may be anything. One instruction, freely chosen, is followed through.
`include "common.svh"
`include "issue_rules.svh"
`include "step_rules.svh"
`include "steps.svh"
`include "generated.svh"

module datapath (`PORTS, input pick);
  `POWER_ON
  Datapath dut (.*);
  issue_rules #(.ASSUMED(1)) issued (.*);
  step_rules steps (.aclk, .reset, .valid(dut.accumulator.io_step_valid),
    .keep(dut.accumulator.io_step_payload_keep), .shift(dut.accumulator.io_step_payload_shift));

  // `issue` shows that such a core is busy, and `core` that the modulus of a busy core stays.
  `PREVIOUS(earlier_modulus, {io_modulus, io_inverse})
  `ASSUME(modulus_stays, issued.in_flight -> {io_modulus, io_inverse} == earlier_modulus)

  // A scrub comes only to an idle core. All that it can cancel is a last sum that no instruction will finish.
  `PREVIOUS(scrubs, io_scrub)
  `ASSUME(scrubs_only_when_idle, scrubs -> !issued.in_flight && !io_issued_valid)

  localparam FACTORS = SCALED + 1;
  localparam STEP = FACTORS + MULTIPLIER_LATENCY - 1;
  localparam SUM_LOW = STEP + 2;
  localparam SUM_HIGH = STEP + 3;
  localparam QUOTIENT = FACTORS + QUOTIENT_SLOT + MULTIPLIER_LATENCY;
  localparam PUSH = SUM_HIGH + 2;

  // No unit does anything that no instruction asked for, and none skips anything.
  `HISTORY(start, io_start, STEP + 1)
  `ASSERT(multiplier_passes, io_multiplying ==
    (issued.mac[FACTORS] || issued.reduce[FACTORS+QUOTIENT_SLOT] || issued.reduce[FACTORS+PRODUCT_SLOT]))
  `ASSERT(accumulator_steps, dut.accumulator.io_step_valid == issued.mac[STEP] &&
    dut.accumulator.io_clear == start[STEP])
  `ASSERT(adder_passes, dut.adder.io_valid == (issued.add[OPERANDS] || issued.write[SUBTRAHEND]))
  `ASSERT(wiring, {dut.accumulator.io_productHigh, dut.accumulator.io_productLow, dut.adder.io_modulus, io_result} ==
    {dut.multiplier.io_high, dut.multiplier.io_low, io_modulus, dut.adder.io_result})

  `STATE(age, $clog2(MAC_LATENCY + 1), scrubs ? 0 :
    age == 0 ? io_issued_valid && pick : age == MAC_LATENCY - 1 ? 0 : age + 1)
  wire picks = age == 0;
  `LATCHED(is_mac, io_issued_payload_isMac, picks)
  `LATCHED(negate, io_issued_payload_negate, picks)
  `LATCHED(scale, io_issued_payload_scale, picks)
  `LATCHED(finish, io_issued_payload_finish, picks)
  wire writes = is_mac && finish != FINISH_KEEP;
  wire reduces = is_mac && finish == FINISH_REDUCE;
  wire shifts = is_mac && finish == FINISH_SHIFT;

  `LATCHED(a, io_a, age == OPERANDS)
  `LATCHED(scaled_b, dut.scaler.io_z, age == SCALED)
  `LATCHED(t_low, dut.accumulator.io_low, age == SUM_LOW)
  wire t_is_negative = dut.accumulator.io_high[SUM_BITS-RADIX_BITS-1];
  `LATCHED(unlifted, lift_terms(dut.accumulator.io_high, io_modulus), age == SUM_HIGH)
  `LATCHED(h, lifted(unlifted), age == SUM_HIGH + 1)
  `LATCHED(fix, quotient_fix(t_low, io_inverse), age == SUM_HIGH)
  `LATCHED(q, quotient_of(dut.multiplier.io_low, fix), age == QUOTIENT)

  wire [W+RADIX_BITS-1:0] factors = {dut.multiplier.io_x, dut.multiplier.io_y};
  wire [2:0] step = {dut.accumulator.io_step_payload_negate, dut.accumulator.io_step_payload_keep,
    dut.accumulator.io_step_payload_shift};
  wire [2*W:0] terms = {dut.adder.io_subtract, dut.adder.io_a, dut.adder.io_b};
  `ASSERT(addition, !is_mac && age == OPERANDS -> terms == {negate, io_a, io_b})
  `ASSERT(scaling, is_mac && age == OPERANDS -> {dut.scaler.io_x, dut.scaler.io_y} == {scale, io_b})
  `ASSERT(first_pass, is_mac && age == FACTORS -> factors == {a, scaled_b})
  `ASSERT(accumulation, is_mac && age == STEP -> step == {negate, !writes, shifts})
  `ASSERT(second_pass, reduces && age == FACTORS + QUOTIENT_SLOT -> factors == second_factors(t_low, io_inverse))
  `ASSERT(third_pass, reduces && age == FACTORS + PRODUCT_SLOT -> factors == third_factors(io_modulus, q))
  `ASSERT(subtraction, reduces && age == SUBTRAHEND -> terms == final_terms(h, dut.multiplier.io_high))
  `ASSERT(low_word, writes && !reduces && age == SUBTRAHEND -> terms == {1'b1, W'(t_low), W'(0)})

  `INVARIANT(timelines, {dut.mac_past, dut.addition_past, dut.shift_past, dut.reduce_past, dut.write_past,
    dut.start_past} ==
    {issued.mac[STEP+1:1], issued.add[OPERANDS:1], issued.shift[STEP+1:1], issued.reduce[SUBTRAHEND:1],
      issued.write[SUBTRAHEND:1], start[STEP+1:1]})
  `INVARIANT(followed, age != 0 -> age < MAC_LATENCY &&
    {issued.add[age], issued.mac[age], issued.write[age], issued.reduce[age], issued.shift[age]} ==
      {!is_mac, is_mac, writes, reduces, shifts})
  `INVARIANT(sign, age != 0 && age <= STEP -> dut.negate_past[age-1] == negate)
  `INVARIANT(passes, dut.passes ==
      (issued.mac[SCALED] || issued.reduce[SCALED+QUOTIENT_SLOT] || issued.reduce[SCALED+PRODUCT_SLOT]))
  `INVARIANT(scale_waits, age == 1 -> dut.io_issued_payload_scale_delay_1 == scale)
  `INVARIANT(gap, steps.shifts[1] == issued.shift[STEP+1])

  wire [SCALED:OPERANDS+1][W-1:0] held_a = `HELD_A;
  wire [QUOTIENT:SUM_HIGH+1][SCALE_BITS-1:0] held_fix = `HELD_FIX;
  wire [W-1:0] minuend = reduces ? h : W'(t_low);
  for (genvar k = OPERANDS + 1; k <= SCALED; k++) begin : operand
    `INVARIANT(carried, is_mac && age == k -> held_a[k] == a)
  end
  for (genvar k = SUM_HIGH + 1; k <= QUOTIENT; k++) begin : quotient
    `INVARIANT(carried, reduces && age == k -> held_fix[k] == fix)
  end
  `INVARIANT(sum_top, reduces && age == SUM_HIGH -> dut.sumTop == t_low[W+:SCALE_BITS])
  `INVARIANT(sum_word, writes && age == SUM_HIGH -> dut.minuend_lowWord == W'(t_low))
  `INVARIANT(lifting, writes && age == SUM_HIGH + 1 ->
      {dut.minuend_unlifted, dut.minuend_lift} == (reduces ? unlifted : {W'(t_low), W'(0)}))
  `INVARIANT(entering, writes && age == PUSH -> dut.minuend_entering == minuend)

  // The ring holds one word for each writing instruction between PUSH and SUBTRAHEND. slots[k] is where the word
  // goes, or went, of one that is k cycles old.
  localparam POINTER = $bits(dut.minuend_pushed);
  logic [SUBTRAHEND-1:PUSH+1][POINTER-1:0] earlier_slots;
  wire [SUBTRAHEND-1:PUSH][POINTER-1:0] slots = {earlier_slots, dut.minuend_pushed};
  always_ff @(posedge aclk) earlier_slots <= reset ? 0 : slots[SUBTRAHEND-2:PUSH];
  for (genvar k = PUSH + 1; k < SUBTRAHEND; k++) begin : ring
    `INVARIANT(in_order, POINTER'(slots[k] + issued.write[k]) == slots[k-1])
    `INVARIANT(no_overlap, POINTER'(dut.minuend_pushed - slots[k]) <= k - PUSH)
  end
  `INVARIANT(oldest, dut.minuend_popped == slots[SUBTRAHEND-1])
  `LATCHED(slot, dut.minuend_pushed, age == PUSH)
  `INVARIANT(waiting, writes && age > PUSH && age < SUBTRAHEND ->
    slot == slots[age] && dut.minuend_ring[slot] == minuend)

  `COVER(reduces_in_traffic, reduces && age == SUBTRAHEND && issued.reduce[SUBTRAHEND-1] && issued.add[OPERANDS+1])
  `COVER(lifts, reduces && age == SUM_HIGH && t_is_negative)
  `COVER(shifts_out, shifts && age == SUBTRAHEND)
endmodule
