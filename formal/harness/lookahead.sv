// Commands leave the queue unchanged and in order, and each copy from DDR starts the read of its own rows.
// No copy enters while an earlier one is yet to write its beats.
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

  // The copies to DDR that have entered and are not yet written. They are forgotten between jobs.
  logic [PENDING_WRITES-1:0][71:0] writes;
  logic [PENDING_WRITES-1:0] pending, overlaps;
  logic [$clog2(PENDING_WRITES)-1:0] first, next;
  wire [71:0] span = {io_decoded_payload_span_first, io_decoded_payload_span_last};
  always_ff @(posedge aclk) begin
    if (io_written) {pending[first], first} <= {1'b0, $bits(first)'(first + 1)};
    if (enters && io_decoded_payload_writesDdr) {pending[next], next} <= {1'b1, $bits(next)'(next + 1)};
    if (!pending[next]) writes[next] <= span;
    if (!io_enable) {pending, first, next} <= 0;
  end
  `STATE(is_ready, 1, is_ready || !io_enable)
  `STATE(was_ready, 1, is_ready)
  wire [PENDING_WRITES-1:0][71:0] own_writes = `EACH_WRITE;
  for (genvar k = 0; k < PENDING_WRITES; k++) begin : write
    assign overlaps[k] = pending[k] && span[71:36] <= writes[k][35:0] && writes[k][71:36] <= span[35:0];
    `INVARIANT(kept, is_ready && pending[k] -> own_writes[k] == writes[k])
  end
  // A copy enters a cycle after the first in which it overlaps none of them.
  `STATE(is_clear, 1, io_decoded_valid && !io_decoded_ready && overlaps == 0)
  wire may_enter = io_decoded_payload_readsDdr ? is_clear && io_reads_ready :
      !io_decoded_payload_writesDdr || is_clear && !pending[next];
  `ASSERT(waits_for_earlier_writes, was_ready ->
      io_decoded_ready == (!io_enable || io_decoded_valid && may_enter && held != LOOKAHEAD))
  `PREVIOUS(waited, !reset && held != leaves)
  `ASSERT(none_stranded, io_commands_valid == waited)
  `INVARIANT(pointers, (was_ready -> is_ready && dut.isClear == is_clear) &&
      (is_ready -> {dut.pending, dut.oldest, dut.next_1} == {pending, first, next}))

  wire [BITS:0] oldest = dut.queue.logic_pop_sync_popReg;
  `INVARIANT(counts, held <= LOOKAHEAD && dut.queue.logic_ptr_push == (BITS + 1)'(oldest + held) &&
      dut.queue.logic_ptr_pop == (BITS + 1)'(oldest + io_commands_valid))
  `INVARIANT(stored, following -> ahead < held && dut.queue.logic_ram[BITS'(oldest+ahead)] == chosen)

  `COVER(waits_for_a_write, was_ready && io_decoded_valid && io_decoded_payload_readsDdr && overlaps != 0)
  `COVER(waits_its_turn, following && ahead == 0 && leaves && held == 3)
endmodule
