// What the accumulator asks of its steps. `datapath` asserts it, and `accumulator` assumes it.
module step_rules #(parameter bit ASSUMED = 0) (input aclk, reset, valid, keep, shift);
  `HISTORY(shifts, valid && shift, 1)
  `RULE(cycle_after_shift_is_free, shifts[1] -> !valid)
  `RULE(keeps_or_shifts, valid -> !(keep && shift))
endmodule
