// A core's wiring and its side of the bargain with the sequencer, for any program. Results are cut.
`include "common.svh"
`include "core_rules.svh"

module core (`PORTS, input [ADDRESS_BITS-1:0] any_address);
  `POWER_ON
  Core dut (.*);
  core_rules #(.REQUESTS_ASSUMED(1), .NOTICE(3)) rules (
    .aclk, .reset, .write(io_requests_write_to), .read(io_requests_read_to), .run(io_requests_run_to),
    .finished(io_reports_events_0_finished), .space(io_requests_write_message_space), .write_due(io_reports_writeDue)
  );

  // What `issue`, `index` and `datapath` assume.
  `PREVIOUS(earlier_modulus, {dut.datapath.io_modulus, dut.datapath.io_inverse})
  `ASSERT(offered_with_room, dut.issue.io_decoded_valid -> dut.issue.io_hasRoom)
  `ASSERT(modulus_stays, dut.issue.io_busy -> {dut.datapath.io_modulus, dut.datapath.io_inverse} == earlier_modulus)
  `define INSTRUCTION(of) {of.io_issued_valid, of.io_issued_payload_isMac, of.io_issued_payload_negate, \
    of.io_issued_payload_scale, of.io_issued_payload_finish}
  `ASSERT(wiring, `INSTRUCTION(dut.datapath) == `INSTRUCTION(dut.issue))
  `define OFFSETS(of) {of.io_issued_valid, of.io_issued_payload_isMac, of.io_issued_payload_finish, of.io_adderTaken, \
    of.io_issued_payload_isIndex, of.io_issued_payload_scale, of.io_issued_payload_movesDst, \
    of.io_issued_payload_movesA, of.io_issued_payload_movesB}
  `ASSERT(index_wiring, `OFFSETS(dut.index) == `OFFSETS(dut.issue))

  // A run clears the accumulator before its first instruction, and never under one.
  `HISTORY(run, io_requests_run_to, 4)
  `ASSERT(starts_clear, dut.datapath.io_start == run[1] && (run[1] -> !dut.issue.io_busy))
  `ASSERT(idle_when_finished, !rules.busy -> !dut.issue.io_busy && !dut.frontEnd.io_decoding)

  // One address, freely chosen: a read of it gives the last result or row written to it.
  `LATCHED(address, any_address, reset)
  `HISTORY(load, io_requests_write_to && io_requests_write_message_space == SPACE_DATA &&
    ADDRESS_BITS'(io_requests_write_message_content_address) == address, 1)
  `PREVIOUS(row, io_requests_write_message_content_row)
  wire stores = dut.issue.io_write_valid && ADDRESS_BITS'(dut.issue.io_write_payload + dut.index.io_write) == address;
  `LATCHED(value, stores ? dut.datapath.io_result : row, stores || load[1])
  `STATE(known, 1, known || stores || load[1])

  // `issue` shows that no instruction reads an address in the cycle in which it is written, under the same name.
  // A word that is being filled is the caller's to leave alone.
  wire reads = known && !stores && !load[1] && dut.issue.io_issued_valid;
  `HISTORY(read_a, reads && ADDRESS_BITS'(dut.issue.io_issued_payload_a + dut.index.io_a) == address, OPERANDS)
  `HISTORY(read_b, reads && ADDRESS_BITS'(dut.issue.io_issued_payload_b + dut.index.io_b) == address, OPERANDS)
  `HISTORY(asked, io_requests_read_to && io_requests_read_message == address, 1)
  `HISTORY(exported, asked[1] && known && !load[1], OPERANDS)
  logic [OPERANDS:1][W-1:0] values;
  always_ff @(posedge aclk) values <= {values[OPERANDS-1:1], value};
  `HISTORY(loads, io_requests_write_to, 1)
  `ASSERT(fills_lose_nothing, loads[1] -> !dut.issue.io_write_valid)
  `ASSERT(operand_a, read_a[OPERANDS] -> dut.datapath.io_a == values[OPERANDS])
  `ASSERT(operand_b, read_b[OPERANDS] -> dut.datapath.io_b == values[OPERANDS])
  `ASSERT(exported_row, exported[OPERANDS] -> io_reports_row_valid && io_reports_row_payload == values[OPERANDS])

  wire [$clog2(ISSUE_QUEUE)-1:0] queued = dut.issue.queue_pushed - dut.issue.queue_popped;
  `INVARIANT(memories, known -> dut.data_a_words[address] == value && dut.data_b_words[address] == value)
  `INVARIANT(notice, dut.issue.scoreboard_pending[MAC_LATENCY-3-:3] == rules.due[3:1])
  `INVARIANT(counts, dut.issue.queue_held == queued + dut.issue.headValid && (dut.issue.headValid || queued <= 1))
  `INVARIANT(fetches_while_active, (dut.frontEnd.fetch_valid -> dut.frontEnd.active && dut.frontEnd.active_delay_1) &&
    (dut.frontEnd.valid -> dut.frontEnd.fetch_valid && dut.frontEnd.io_decoding))

  // A run goes through these states once, in this order.
  wire active = dut.frontEnd.active, active_before = dut.frontEnd.active_delay_1;
  wire starting = run[1] || active && !active_before || active_before && !dut.frontEnd.io_decoding;
  wire working = dut.events_running || dut.events_running_regNext;
  `INVARIANT(one_state, 2'(starting) + 2'(working) + 2'(io_reports_events_0_finished) == 2'(rules.busy) &&
    (run[1] -> !active && !active_before))

  `COVER(finishes, io_reports_events_0_finished && known)
  `COVER(reads_a_loaded_word, read_a[OPERANDS] && read_b[OPERANDS] && dut.datapath.io_a != 0)
  `COVER(fills_while_it_runs, load[1] && dut.issue.io_issued_valid)
  `COVER(exports_a_word, exported[OPERANDS])
endmodule
