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

  // What `front_end` assumes, and its wiring.
  `ASSERT(starts_when_idle, dut.frontEnd.io_run_valid -> !dut.frontEnd.active && !dut.frontEnd.io_decoding)
  `ASSERT(loads_when_idle, dut.frontEnd.io_load_valid -> !dut.frontEnd.active && !dut.frontEnd.io_run_valid)
  `define CALL(of) {of``target, of``count, of``offsets_0, of``offsets_1, of``offsets_2}
  `define DECODED(of) {of``valid, of``payload_isMac, of``payload_negate, of``payload_scale, of``payload_finish, \
    of``payload_dst, of``payload_a, of``payload_b, of``payload_isIndex, of``payload_movesDst, of``payload_movesA, \
    of``payload_movesB}
  `PREVIOUS(call, `CALL(io_requests_run_message_))
  `PREVIOUS(row_address, io_requests_write_message_content_address)
  `PREVIOUS(row, io_requests_write_message_content_row)
  `HISTORY(aborted, io_requests_abort, 1)
  `HISTORY(called, io_requests_run_to, 1)
  `HISTORY(program_row, io_requests_write_to && io_requests_write_message_space == SPACE_PROGRAM, 1)
  `ASSERT(run_wiring, {dut.frontEnd.io_run_valid, dut.frontEnd.io_abort} == {called[1], aborted[1]} &&
    (called[1] -> `CALL(dut.frontEnd.io_run_payload_) == call))
  `ASSERT(program_wiring, dut.frontEnd.io_load_valid == program_row[1] && (program_row[1] ->
    {dut.frontEnd.io_load_payload_address, dut.frontEnd.io_load_payload_row} == {row_address, row[W-1-:128]}))
  `ASSERT(decoded_wiring, `DECODED(dut.issue.io_decoded_) == `DECODED(dut.frontEnd.io_decoded_) &&
    dut.frontEnd.io_hasRoom == dut.issue.io_hasRoom)
  `STATE(events, 5, {dut.frontEnd.io_decoding || dut.issue.io_busy, dut.frontEnd.io_badInstruction,
    dut.frontEnd.io_callOverflow, dut.datapath.io_multiplying, dut.issue.io_issued_valid})
  `ASSERT(event_wiring, events == {io_reports_events_0_running, io_reports_events_0_badInstruction,
    io_reports_events_0_callOverflow, io_reports_events_0_multiplying, io_reports_events_0_issuing})
  `include "generated.svh"
  wire [LANES-1:0][ADDRESS_BITS-1:0] lanes = `EACH_LANE(dut.index.);
  for (genvar k = 0; k < LANES; k++) begin : lane
    `ASSERT(lane_wiring, lanes[k] == dut.datapath.io_a[k*LANE_BITS+:ADDRESS_BITS])
  end
  `ASSERT(offset_lasts_a_run, dut.index.io_running == (dut.frontEnd.io_decoding || dut.issue.io_busy))

  // The datapath has the modulus rows as they were last written.
  `HISTORY(modulus_row, io_requests_write_to && io_requests_write_message_space == SPACE_MODULUS, 1)
  for (genvar k = 0; k < 3; k++) begin : rows
    wire is_written = modulus_row[1] && row_address[1:0] == k;
    `LATCHED(value, row, is_written)
    `STATE(known, 1, known || is_written)
  end
  `ASSERT(modulus_as_written, rows[0].known -> dut.datapath.io_modulus == rows[0].value)
  `ASSERT(inverse_as_written, (rows[1].known -> W'(dut.datapath.io_inverse) == rows[1].value) &&
    (rows[2].known -> dut.datapath.io_inverse[W+:SCALE_BITS] == SCALE_BITS'(rows[2].value)))

  // A run clears the accumulator before its first instruction, and never under one.
  `HISTORY(run, io_requests_run_to, 4)
  `ASSERT(starts_clear, dut.datapath.io_start == run[1] && (run[1] -> !dut.issue.io_busy))
  `ASSERT(idle_when_finished, !rules.busy -> !dut.issue.io_busy && !dut.frontEnd.io_decoding)

  // Each row for an idle core's data memory scrubs its datapath, which `wipe` shows to clear it. None does so in a run.
  wire brings_data = io_requests_write_to && io_requests_write_message_space == SPACE_DATA;
  `HISTORY(idle_row, brings_data && !rules.busy, 2)
  `HISTORY(scrub, dut.datapath.io_scrub, 1)
  `ASSERT(rows_scrub, idle_row[2] -> scrub[0])
  `ASSERT(scrubs_only_when_idle, scrub[1] -> !dut.issue.io_busy && !dut.frontEnd.valid &&
    (dut.frontEnd.active -> run[2]))

  // One address, freely chosen: a read of it gives the last result or row written to it.
  `LATCHED(address, any_address, reset)
  `HISTORY(load, io_requests_write_to && io_requests_write_message_space == SPACE_DATA &&
    ADDRESS_BITS'(io_requests_write_message_content_address) == address, 1)
  wire stores = dut.issue.io_write_valid && ADDRESS_BITS'(dut.issue.io_write_payload + dut.index.io_write) == address;
  `LATCHED(value, stores ? dut.datapath.io_result : row, stores || load[1])
  `STATE(known, 1, known || stores || load[1])

  // `issue` shows that no instruction reads an address in the cycle in which it is written, under the same name.
  // A word that is being filled is the caller's to leave alone.
  // A scrub reads too, so the operands' registers then hold only what the memory still does.
  `HISTORY(exports, io_requests_read_to, 1)
  wire reads = known && !stores && !load[1] && (dut.issue.io_issued_valid || scrub[0] && !exports[1]);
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
