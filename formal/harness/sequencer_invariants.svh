// The bookkeeping that makes sequencer.sv inductive: every beat, row and command is somewhere.

`define FIFO(name, of, depth) \
  `INVARIANT(name, of.io_occupancy <= depth && \
    of.logic_ptr_pop == $bits(of.logic_ptr_pop)'(of.logic_ptr_popOnIo + of.io_pop_valid) && \
    of.io_occupancy >= of.io_pop_valid)
`FIFO(kinds_fifo, dut.reader.kinds, READS)
`FIFO(commands_fifo, dut.reader.prefetched, 32)
`FIFO(rows_fifo, dut.writer.buffer, 16)
`define UNASKED(of) (of.valid ? 32'(of.rest_more) + 1 : 0)

// The job.
`INVARIANT(phases, dut.phase_1 <= dut.Phase_reporting && jobs.running == (dut.phase_1 != dut.Phase_idle))
`INVARIANT(job, jobs.running ->
  {dut.job_first, dut.job_commands} == jobs.earlier_job && dut.jobEnd == 33'(dut.job_first) + dut.job_commands &&
  {dut.window_base, dut.window_beats} == {job_base, job_beats} && job_beats <= 1 << BEAT_INDEX_BITS &&
    (opening -> dut.dispatched == 0))
`INVARIANT(cores_in_use, dut.busyCores == occupied && (busy & io_requests_run_to) == 0 &&
  (occupied != 0 -> dut.executing || draining))

// What the decoder has established of a copy.
function automatic int row_beats(logic [2:0] to);
  return to == SPACE_PROGRAM ? 1 : BEATS_PER_WORD;
endfunction
function automatic logic is_whole(logic [2:0] from, to, logic [15:0] length, logic [27:0] count);
  return length != 0 && !(from == SPACE_DDR && to == SPACE_DDR) &&
    count == (to == SPACE_PROGRAM ? length : length * BEATS_PER_WORD);
endfunction
`define IS_WHOLE(of, count) is_whole(dut.decoder.of``_copy_from, dut.decoder.of``_copy_to, \
  dut.decoder.of``_copy_length, count)
`INVARIANT(parsed, dut.decoder.parsed_valid && dut.decoder.parsed_payload_isWellFormed &&
  !dut.decoder.parsed_payload_isRun ->
  `IS_WHOLE(parsed_payload, dut.decoder.parsed_payload_ddrBeats))
`INVARIANT(checked, sound && !is_run -> `IS_WHOLE(io_commands_payload, dut.decoder.io_commands_payload_extent_more + 1))
`INVARIANT(checked_inside, dut.executing && sound && !is_run &&
  (dut.decoder.io_commands_payload_copy_from == SPACE_DDR || dut.decoder.io_commands_payload_copy_to == SPACE_DDR) ->
  is_inside(dut.decoder.io_commands_payload_extent_first, dut.decoder.io_commands_payload_extent_more))
`define EXTENT(name, of) \
  `LATCHED(name``_last, 37'(of.io_extent_payload_first) + of.io_extent_payload_more, of.io_extent_valid) \
  `INVARIANT(name``_end, of.valid -> 37'(of.rest_first) + of.rest_more == name``_last) \
  `INVARIANT(name``_extent, of.valid -> of.rest_first >= base && name``_last < limit && limit <= 1 << 36)
`EXTENT(unread_data, dut.reader.dataBursts)
`EXTENT(unread_commands, dut.reader.commandBursts)
`EXTENT(unwritten, dut.writer.bursts)

// Read bursts, from the cycle in which they are chosen. Kind 0 is data, and kind 1 is commands.
wire [3:0] pushed = dut.reader.kinds.logic_ptr_push, popped = dut.reader.kinds.logic_ptr_popOnIo, queued =
  pushed - popped;
wire [2:0] oldest = popped[2:0], newest = pushed[2:0] - 1;
wire delivers = dut.reader.answer_valid, delivers_last = delivers && dut.reader.answer_payload_last;
wire chooses = dut.reader.kinds.io_push_fire;
wire [READS-1:0] kind;
logic [READS-1:0][7:0] more;
always_ff @(posedge aclk) if (chooses) more[pushed[2:0]] <= dut.reader.chosen_payload_more;
`STATE(delivered, 8, delivers_last ? 0 : delivered + delivers)
for (genvar k = 0; k < READS; k++) begin : bursts
  assign kind[k] = dut.reader.kinds.logic_ram[k];
  `INVARIANT(length, 3'(k - answered) < open_reads -> lengths[k] == more[k])
end

// The beats of each burst that are yet to be delivered.
logic [READS-1:0][8:0] remaining;
wire [8:0] chosen_beats = dut.reader.chosen_payload_more + 1;
for (genvar k = 0; k < READS; k++) begin : undelivered
  always_ff @(posedge aclk) remaining[k] <= chooses && pushed[2:0] == k ? chosen_beats :
    remaining[k] - (delivers && oldest == k);
  `INVARIANT(count, 3'(k - oldest) < queued ->
    remaining[k] == 9'(more[k] + 1 - (oldest == k ? delivered : 0)) && remaining[k] != 0)
end

// owed[j] is their sum over the bursts of kind j, and onwards[k] that sum from burst k to the newest.
logic [1:0][11:0] owed;
for (genvar j = 0; j < 2; j++) begin : sums
  logic [READS-1:0][11:0] onwards;
  wire [8:0] added = chooses && dut.reader.kinds.io_push_payload == j ? chosen_beats : 0;
  wire removed = delivers && kind[oldest] == j;
  always_ff @(posedge aclk) owed[j] <= reset ? 0 : owed[j] + added - removed;
  for (genvar k = 0; k < READS; k++) begin : bursts
    always_ff @(posedge aclk) onwards[k] <= chooses && pushed[2:0] == k ? added :
      onwards[k] + added - (removed && oldest == k);
    wire is_queued = 3'(k - oldest) < queued;
    `INVARIANT(chain, is_queued ->
      onwards[k] == 13'(k == newest ? 0 : onwards[(k+1)%READS]) + (kind[k] == j ? remaining[k] : 0))
    `INVARIANT(bounds, is_queued ->
      onwards[k] <= {3'(newest - k), 8'd0} + PAGE && (kind[newest] == j -> onwards[k] != 0))
  end
  `INVARIANT(total, owed[j] == (queued == 0 ? 0 : onwards[oldest]))
end
`INVARIANT(pointers, pushed == 4'(accepted + io_ddr_ar_valid) && answered == 4'(popped + delivers_last) &&
  queued == open_reads + io_ddr_ar_valid + delivers_last)
`INVARIANT(offered_burst, io_ddr_ar_valid -> more[newest] == io_ddr_ar_payload_len)
`INVARIANT(oldest_kind, (queued > io_ddr_ar_valid -> dut.reader.kinds.io_pop_valid) &&
  (dut.reader.kinds.io_pop_valid -> dut.reader.kinds.io_pop_payload == kind[oldest]))
`INVARIANT(delivery, r_beat == (delivers_last ? 0 : delivered + delivers) &&
  (queued > io_ddr_ar_valid ? delivered <= more[oldest] : delivered == 0 && !delivers) &&
  (delivers -> delivers_last == (delivered == more[oldest])))

// Commands.
wire [6:0] promised = dut.reader.promised + dut.reader.asked;
wire [1:0] decoding = dut.decoder.fetched_valid + dut.decoder.parsed_valid + offered;
`INVARIANT(promises, promised <= 32 && promised == 14'(owed[1]) + dut.reader.prefetched.io_occupancy &&
  (dut.reader.asked != 0 -> io_ddr_ar_valid && kind[newest] && dut.reader.asked == more[newest] + 1))
`STATE(undispatched, 32, opening ? dut.job_commands : undispatched - dut.dispatch_fires)
`INVARIANT(dispatches, dut.executing -> 32'(dut.dispatched + undispatched) == dut.job_commands)
`STATE(fetching, 7, (dut.executing ? fetching : 0) + sums[1].added - dut.dispatch_fires)
`INVARIANT(commands_on_their_way, dut.executing -> fetching == decoding + promised)
`INVARIANT(commands_left, dut.executing -> undispatched == `UNASKED(dut.reader.commandBursts) + fetching)
`INVARIANT(fetches_in_a_job, dut.reader.commandBursts.valid -> dut.executing || draining)

// Rows.
wire moving = dut.mover.writes_active;
wire from_ddr = moving && dut.mover.copy_from == SPACE_DDR, to_ddr = moving && dut.mover.copy_to == SPACE_DDR;
wire [3:0] rows_read = $countones({dut.mover.read_past, dut.mover.writes_step});
wire [15:0] rows_awaited = dut.mover.writes_left - dut.mover.writes_step;
`INVARIANT(mover, moving ? dut.mover.writes_left != 0 && !(from_ddr && to_ddr) &&
  ((dut.mover.copy_cores | dut.mover.copy_sourceCore) & occupied) == 0 : !dut.mover.writes_step)
`INVARIANT(rows_on_chip, moving && !from_ddr ?
  (dut.mover.reads_active ? 17'(dut.mover.reads_left) : 0) + rows_read == dut.mover.writes_left &&
    (dut.mover.reads_active -> dut.mover.reads_left != 0) :
  !dut.mover.reads_active && dut.mover.read_past == 0)
`INVARIANT(rows_from_ddr, dut.mover.beat_value < (from_ddr ? row_beats(dut.mover.copy_to) : 1) &&
  `UNASKED(dut.reader.dataBursts) + owed[0] + dut.mover.beat_value ==
  (!from_ddr ? 0 : dut.mover.copy_to == SPACE_PROGRAM ? rows_awaited : rows_awaited * BEATS_PER_WORD))

// Writes.
function automatic logic [12:0] pages(logic [7:0] offset, logic [19:0] count);
  return count == 0 ? 0 : (21'(count) + offset + (PAGE - 1)) >> 8;
endfunction
wire [8:0] aw_offered = io_ddr_aw_valid ? aw_beats : 0;
wire [$clog2(BEATS_PER_WORD)-1:0] beats_cut = dut.writer.buffer_1_io_pop_widthAdapter_counter_value;
wire [16:0] rows_unwritten = dut.writer.buffer.io_occupancy + (to_ddr ? dut.mover.writes_left : 0);
`INVARIANT(addresses_left, aw_left == aw_offered + `UNASKED(dut.writer.bursts) &&
  (dut.writer.bursts.valid -> dut.writer.bursts.rest_first == 36'(aw_next + aw_offered)))
`INVARIANT(data_left, w_left + beats_cut == rows_unwritten * BEATS_PER_WORD + io_ddr_w_valid &&
  beats_cut < (dut.writer.buffer.io_pop_valid ? BEATS_PER_WORD : 1))
`INVARIANT(data_position, w_left != 0 -> dut.writer.pageOffset == 8'(w_next + io_ddr_w_valid) &&
  28'(dut.writer.more + 1 + io_ddr_w_valid) == w_left)
`INVARIANT(reservations, dut.writer.reserved <= 16 &&
  dut.writer.reserved == 6'(dut.writer.buffer.io_occupancy) + (to_ddr ? rows_read : 0))
wire [11:0] pages_written = pages(first_written[7:0], beats_written);
`STATE(aw_bursts, 12, writes_begin ? pages_written : aw_bursts - aw.fire)
`STATE(w_bursts, 12, writes_begin ? pages_written : w_bursts - (w.fire && io_ddr_w_payload_last))
`STATE(b_bursts, 12, writes_begin ? pages_written : b_bursts - io_ddr_b_valid)
`INVARIANT(address_bursts, aw_bursts == pages(aw_next[7:0], aw_left))
`INVARIANT(data_bursts, w_bursts == pages(w_next, w_left))
`INVARIANT(answers, b_bursts == 13'(open_addresses) + aw_bursts && b_bursts == 13'(open_data) + w_bursts)
`INVARIANT(unanswered, dut.writer.unanswered == 13'(open_addresses) + dut.writer.response_valid &&
  13'(b_bursts) + dut.writer.response_valid <= BEATS_PER_WORD * PAGE + 1)

