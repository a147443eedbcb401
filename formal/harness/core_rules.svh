// The bargain between the sequencer and one core. Each asserts its own side and assumes the other's.
module core_rules #(parameter bit REQUESTS_ASSUMED = 0) (input aclk, reset, write, read, run, finished);
  `STATE(busy, 1, run || busy && !finished)

  if (1) begin : requests
    localparam ASSUMED = REQUESTS_ASSUMED;
    `RULE(only_idle_cores, write || read || run -> !busy)
  end
  if (1) begin : reports
    localparam ASSUMED = !REQUESTS_ASSUMED;
    `RULE(one_finish_a_run, finished -> busy)
  end
endmodule
