// Each run of beats leaves in order: whole, or as the beats before a page's end and then those after it.
`include "common.svh"
`include "stripes.svh"

module bursts (`PORTS);
  `POWER_ON
  Bursts dut (.*);

  burst_t [1:0] queue;
  wire enters = io_beats_valid && io_beats_ready, leaves = io_burst_valid && io_burst_ready;
  wire halves;
  `STATE(half, 1, leaves ? halves : half)
  assign halves = crosses_page(queue[0]) && !half;
  wire ends = leaves && !halves;
  `STATE(held, 2, held + enters - ends)
  always_ff @(posedge aclk) begin
    if (ends) queue[0] <= queue[1];
    if (enters) queue[1'(held-ends)] <= {io_beats_payload_first, io_beats_payload_more};
  end
  `ASSERT(in_order, io_burst_valid ->
      held != 0 && {io_burst_payload_first, io_burst_payload_more} == (half ? back(queue[0]) : front(queue[0])))

  // What is yet to be offered: the back of the oldest run, or all of the next.
  wire is_done = io_burst_valid && !halves, has_back = io_burst_valid ? halves : half;
  `INVARIANT(rest, held == 2'(is_done) + dut.valid && (has_back -> dut.valid) && (half -> crosses_page(queue[0])) &&
      (dut.valid -> {dut.rest_first, dut.rest_more} == (has_back ? back(queue[0]) : queue[is_done])))

  `COVER(crosses, ends && half && held == 2)
endmodule
