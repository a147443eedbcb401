// Commands leave the queue unchanged and in order, and each copy from DDR starts the read of its own rows.
`include "common.svh"
`include "generated.svh"

module lookahead (`PORTS, input pick);
  `POWER_ON
  Lookahead dut (.*);

  wire enters = io_enable && io_decoded_valid && io_decoded_ready, leaves = io_commands_valid && io_commands_ready;
  `ASSERT(reads_its_rows, io_reads_valid == (enters && io_decoded_payload_readsDdr) && (io_reads_valid ->
      io_reads_ready && {io_reads_payload_first, io_reads_payload_more, io_reads_payload_isNarrow} ==
      {io_decoded_payload_span_first, io_decoded_payload_copy_more, io_decoded_payload_copy_to == SPACE_PROGRAM}))

  // One command, freely chosen.
  localparam BITS = $clog2(LOOKAHEAD);
  wire picks;
  `STATE(held, BITS + 1, held + enters - leaves)
  `STATE(ahead, BITS + 1, (picks ? held : ahead) - leaves)
  `STATE(following, 1, picks || following && !(leaves && ahead == 0))
  assign picks = !following && enters && pick;
  `LATCHED(chosen, `COMMAND(io_decoded_payload_), picks)
  `ASSERT(none_invented, io_busy == (held != 0) && (io_commands_valid -> held != 0))
  `ASSERT(in_order, following && ahead == 0 && io_commands_valid -> `COMMAND(io_commands_payload_) == chosen)

  wire [BITS:0] oldest = dut.queue.logic_pop_sync_popReg;
  `INVARIANT(counts, held <= LOOKAHEAD && dut.queue.logic_ptr_push == (BITS + 1)'(oldest + held) &&
      dut.queue.logic_ptr_pop == (BITS + 1)'(oldest + io_commands_valid))
  `INVARIANT(stored, following -> ahead < held && dut.queue.logic_ram[BITS'(oldest+ahead)] == chosen)

  `COVER(waits_its_turn, following && ahead == 0 && leaves && held == 3)
endmodule
