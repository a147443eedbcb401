// The steps of a sum and of its reduction. `accumulator`, `adder` and `datapath` show that the RTL takes them, and
// `montgomery` what they give together. All four read this one text.
typedef logic [W-1:0] word_t;
typedef logic [RADIX_BITS-1:0] low_t;
typedef logic [SUM_BITS-RADIX_BITS-1:0] high_t;
typedef logic [SUM_BITS-1:0] sum_t;

// One adder for both signs spares the solver a case split at every carry.
function automatic sum_t accumulated(sum_t t, sum_t product, logic negate);
  sum_t sign = {SUM_BITS{negate}};
  return sign ^ ((sign ^ t) + product);
endfunction

// The multiplier's x and y.
function automatic logic [W+RADIX_BITS-1:0] second_factors(low_t t, low_t inverse);
  return {W'(t), inverse};
endfunction

function automatic logic [W+RADIX_BITS-1:0] third_factors(word_t p, low_t q);
  return {p, q};
endfunction

// What the top of T, which the multiplier does not see, adds to the top of q.
function automatic logic [SCALE_BITS-1:0] quotient_fix(low_t t, low_t inverse);
  return SCALE_BITS'(t[W+:SCALE_BITS] * inverse[SCALE_BITS-1:0]);
endfunction

function automatic low_t quotient_of(low_t product, logic [SCALE_BITS-1:0] fix);
  return product + {fix, W'(0)};
endfunction

// T's high half, and what makes it positive.
function automatic logic [2*W-1:0] lift_terms(high_t t, word_t p);
  return {W'(t), t[$left(t)] ? p : W'(0)};
endfunction

function automatic word_t lifted(logic [2*W-1:0] terms);
  return terms[W+:W] + terms[0+:W];
endfunction

// The adder's sign, a and b.
function automatic logic [2*W:0] final_terms(word_t h, word_t product_high);
  return {1'b1, h, product_high};
endfunction

function automatic word_t modular_sum(logic [2*W:0] terms, word_t p);
  logic [W:0] sum = {1'b0, terms[W+:W]} + {1'b0, terms[0+:W]};
  logic [W:0] difference = {1'b0, terms[W+:W]} - {1'b0, terms[0+:W]};
  logic [W+1:0] excess = {1'b0, sum} - {2'b0, p};
  return terms[2*W] ? (difference[W] ? W'(difference) + p : W'(difference)) : excess[W+1] ? W'(sum) : W'(excess);
endfunction
