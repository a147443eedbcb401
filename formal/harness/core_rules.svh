// The bargain between the sequencer and one core. Each asserts its own side and assumes the other's.
// NOTICE is the cycles from `write_due` to the write that it forbids. The cluster's two registers add to it.
module core_rules #(parameter bit REQUESTS_ASSUMED = 0, parameter int NOTICE = 1) (
    input aclk, reset, write, read, run, finished, write_due,
    input [2:0] space
);
  `STATE(busy, 1, run || busy && !finished)
  `HISTORY(due, write_due, NOTICE)

  if (1) begin : requests
    localparam ASSUMED = REQUESTS_ASSUMED;
    `RULE(only_idle_cores, read || run || write && space != SPACE_DATA -> !busy)
    `RULE(nothing_beside_a_run, run -> !read && !write)
    `RULE(fills_between_results, write && busy -> !due[NOTICE])
  end
  if (1) begin : reports
    localparam ASSUMED = !REQUESTS_ASSUMED;
    `RULE(one_finish_a_run, finished -> busy)
    `RULE(results_only_in_a_run, write_due -> busy)
  end
endmodule
