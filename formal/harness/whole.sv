// The whole datapath with nothing cut, against the definition: d < p and d * R = T (mod p).
// The schedule is fixed: a sum of two products, each with any operands and scale.
`include "common.svh"

module whole (input aclk, input [W-1:0] any_modulus, io_a, io_b, input [RADIX_BITS-1:0] any_inverse,
  input [SCALE_BITS-1:0] io_issued_payload_scale, input io_issued_payload_negate,
  input io_issued_payload_movesDst, io_issued_payload_movesA, io_issued_payload_movesB);
  `POWER_ON
  `STATE(now, 6, now + 1)
  `LATCHED(io_modulus, any_modulus, reset)
  `LATCHED(io_inverse, any_inverse, reset)
  `ASSUME(inverse, RADIX_BITS'(io_modulus * io_inverse) == 1)

  localparam FIRST = 1, LAST = 2;
  wire io_start = now == 0, io_scrub = 0;
  wire io_issued_valid = !reset && now >= FIRST && now <= LAST;
  Datapath dut (
    .*, .io_issued_payload_isMac(1'b1), .io_issued_payload_isIndex(1'b0),
    .io_issued_payload_finish(2'(now == LAST ? FINISH_REDUCE : FINISH_KEEP)),
    .io_issued_payload_dst('0), .io_issued_payload_a('0), .io_issued_payload_b('0), .io_result(), .io_multiplying()
  );

  `HISTORY(issued, io_issued_valid, OPERANDS)
  `HISTORY(negate, io_issued_payload_negate, OPERANDS)
  logic [OPERANDS:1][SCALE_BITS-1:0] scales;
  always_ff @(posedge aclk) scales <= {scales[OPERANDS-1:1], io_issued_payload_scale};
  wire takes = issued[OPERANDS];
  wire [RADIX_BITS-1:0] scaled_b = io_b * scales[OPERANDS];
  wire [SUM_BITS-1:0] term = io_a * scaled_b;
  `STATE(t, SUM_BITS, !takes ? t : negate[OPERANDS] ? t - term : t + term)
  `STATE(weight, SCALE_BITS + 2, takes ? weight + scales[OPERANDS] : weight)
  `ASSUME(contract, weight <= 1 << SCALE_BITS && (takes -> io_a < io_modulus || io_b < io_modulus))

  // Adding R * p makes the difference positive, and leaves its residue.
  localparam BITS = W + RADIX_BITS + 2;
  wire [W-1:0] d = dut.io_result;
  wire [BITS-1:0] difference = {d, RADIX_BITS'(0)} + {io_modulus, RADIX_BITS'(0)} - BITS'(t);
  wire done = now == LAST + MAC_LATENCY - 1;
  `ASSERT(in_range, done -> d < io_modulus)
  `ASSERT(congruent, done -> difference % io_modulus == 0)

  localparam SUM_LOW = SCALED + MULTIPLIER_LATENCY + 2;
  for (genvar k = FIRST; k <= LAST; k++) begin : products
    `LATCHED(expected, term, now == k + OPERANDS)
    `LATCHED(scale, scales[OPERANDS], now == k + OPERANDS)
    `INVARIANT(bounded, now == k + OPERANDS + 1 -> expected <= scale * ((io_modulus - 1) << W))
    `INVARIANT(low, now == k + SUM_LOW - 1 -> dut.multiplier.io_low == expected[RADIX_BITS-1:0])
    `INVARIANT(high, now == k + SUM_LOW -> dut.multiplier.io_high == expected[RADIX_BITS+:W])
  end
  `INVARIANT(bounded, now == LAST + OPERANDS + 2 ->
    products[FIRST].expected + products[LAST].expected < {io_modulus, RADIX_BITS'(0)})
  `INVARIANT(low_half, now == LAST + SUM_LOW -> dut.accumulator.io_low == t[RADIX_BITS-1:0])
  `INVARIANT(sum, now == LAST + SUM_LOW + 1 -> {dut.accumulator.io_high, dut.accumulator.io_low} == t)

  wire [RADIX_BITS-1:0] q = t[RADIX_BITS-1:0] * io_inverse;
  wire [W+RADIX_BITS-1:0] multiple = q * io_modulus;
  `INVARIANT(quotient, now == LAST + SCALED + 1 + PRODUCT_SLOT -> dut.multiplier.io_y == q)
  `INVARIANT(subtrahend, now == LAST + SUBTRAHEND -> dut.multiplier.io_high == multiple[RADIX_BITS+:W])

  `COVER(negative_sum, done && t[SUM_BITS-1] && d > 1 && weight == 1 << SCALE_BITS)
endmodule
