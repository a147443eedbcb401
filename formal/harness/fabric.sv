// The wiring of the whole fabric. The registers, the sequencer and the cores are hollow, so they may say anything.
`include "common.svh"

module fabric (`PORTS);
  Fabric dut (.*);

  // `aresetn` reaches a cluster's registers after one cycle, and its cores after two.
  logic [2:0] age = 0;
  always_ff @(posedge aclk) age <= age + (age != 4);
  wire reset = age != 4;
  always_comb reset_is_held: assume (aresetn == (age >= 2));
  always_comb age_is_bounded: assert (age <= 4);

  `define SAME(name, sink, source) `ASSERT(name, sink == source)
  `define LATER(name, sink, source) `PREVIOUS(name``_source, source) `ASSERT(name, sink == name``_source)
  `define LATER_IF(name, sink, source, valid) \
    `PREVIOUS(name``_source, source) `ASSERT(name, valid -> sink == name``_source)

  // prove/wiring.py gives every input of a part, and every output of the fabric, its source.
  `include "generated.svh"

  // A row comes back from the core that answers. Only one is ever asked.
  wire [CORES-1:0] answering = `EACH_CORE(io_reports_row_valid);
  wire [CORES-1:0][W-1:0] rows = `EACH_CORE(io_reports_row_payload);
  `PREVIOUS(answered, answering)
  `PREVIOUS(earlier_rows, rows)
  `ASSERT(row_is_valid, dut.sequencer.io_reports_row_valid == (answered != 0))
  `ASSERT(keeps_no_row, answered == 0 -> dut.sequencer.io_reports_row_payload == 0)
  for (genvar k = 0; k < CORES; k++) begin : core
    `ASSERT(row_arrives, answered == 1 << k -> dut.sequencer.io_reports_row_payload == earlier_rows[k*W+:W])
  end

  `COVER(reads_the_last_core, answered == 1 << CORES - 1 && dut.sequencer.io_reports_row_payload != 0)
  `COVER(has_a_window, dut.sequencer.io_window_base != 0 && irq)
endmodule
