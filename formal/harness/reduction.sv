// The steps in a row, with a plain product for each pass of the multiplier. prove/lemmas.py reads its netlist.
`include "design.svh"
`include "steps.svh"

module reduction (
    input sum_t t, product, input negate, input word_t p, input low_t inverse, given_q,
    output sum_t next, output low_t q, output word_t d
);
  function automatic logic [W+RADIX_BITS-1:0] multiplied(logic [W+RADIX_BITS-1:0] factors);
    return factors[RADIX_BITS+:W] * factors[0+:RADIX_BITS];
  endfunction

  assign next = accumulated(t, product, negate);
  assign q = quotient_of(low_t'(multiplied(second_factors(low_t'(t), inverse))), quotient_fix(low_t'(t), inverse));
  wire [W+RADIX_BITS-1:0] multiple = multiplied(third_factors(p, given_q));
  assign d = modular_sum(final_terms(lifted(lift_terms(t[SUM_BITS-1:RADIX_BITS], p)), multiple[RADIX_BITS+:W]), p);
endmodule
