// The bookkeeping that makes sequencer.sv inductive: every command, stripe and row is somewhere.

// The job.
`INVARIANT(phases, dut.phase_1 <= dut.Phase_reporting && jobs.running == (dut.phase_1 != dut.Phase_idle))
`INVARIANT(job, jobs.running ->
    {dut.job_first, dut.job_commands} == jobs.earlier_job && dut.jobEnd == 33'(dut.job_first) + dut.job_commands &&
    {dut.window_base, dut.window_beats} == {job_base, job_beats} && job_beats <= 1 << BEAT_INDEX_BITS &&
    (opening -> dut.dispatched == 0))
`INVARIANT(cores_in_use, dut.busyCores == occupied && (busy & io_requests_run_to) == 0 &&
    (occupied != 0 -> dut.executing || draining))
`INVARIANT(clearance, dut.dispatch_isCleared == cleared)
`HISTORY(opened, takes_over, 1)
wire is_empty = !{dut.fetcher.io_busy, dut.decoder.io_busy, dut.lookahead.io_busy, dut.reader.io_busy,
    dut.mover.io_busy, dut.writer.io_busy};
`INVARIANT(quiet, dut.isQuiet && !(opened[1] && dut.executing) -> is_empty && !dut.writer.io_written)

// What the decoder has established of a command.
function automatic logic [27:0] more_beats(logic [15:0] more, logic is_narrow);
  return is_narrow ? 28'(more) : 28'(more) * 28'(BEATS_PER_WORD) + 28'(BEATS_PER_WORD - 1);
endfunction

function automatic logic is_copy(logic [2:0] from, to, logic is_fill);
  return !(from == SPACE_DDR && to == SPACE_DDR) && (is_fill -> from == SPACE_DDR && to == SPACE_DATA);
endfunction

function automatic logic is_checked(command_t command);
  logic copies = command.status == STATUS_DONE && !command.is_run;
  return (copies -> is_copy(command.from, command.to, command.is_fill)) && !(command.is_run && command.is_fill) &&
      command.reads_ddr == (copies && command.from == SPACE_DDR) &&
      command.writes_ddr == (copies && command.to == SPACE_DDR);
endfunction

function automatic logic keeps_inside(command_t command);
  return dut.executing && (command.reads_ddr || command.writes_ddr) ->
      is_inside(command.first, more_beats(command.more, command.to == SPACE_PROGRAM));
endfunction

`define PARSED(field) dut.decoder.parsed_payload_``field
wire parses_copy = dut.decoder.parsed_valid && `PARSED(isWellFormed) && !`PARSED(isRun);
`INVARIANT(parsed, (parses_copy -> is_copy(`PARSED(copy_from), `PARSED(copy_to), `PARSED(copy_isFill))) &&
    !(dut.decoder.parsed_valid && `PARSED(isRun) && `PARSED(copy_isFill)))
`INVARIANT(parsed_extent, parses_copy ->
    `PARSED(ddrLast) == 29'(`PARSED(ddrFirst)) + more_beats(`PARSED(copy_more), `PARSED(copy_to) == SPACE_PROGRAM))

`define DECODED(field) dut.decoder.io_commands_payload_``field
wire command_t decoded = {`DECODED(span_last), `DECODED(span_first), `DECODED(writesDdr), `DECODED(readsDdr),
    `DECODED(copy_destination), `DECODED(copy_source), `DECODED(copy_more), `DECODED(copy_cores),
    `DECODED(copy_sourceCore), `DECODED(copy_isFill), `DECODED(copy_to), `DECODED(copy_from), 54'd0, `DECODED(isRun),
    `DECODED(status)};
`INVARIANT(checked, dut.decoder.io_commands_valid -> is_checked(decoded))
`INVARIANT(decoded_inside, dut.decoder.io_commands_valid -> keeps_inside(decoded))

// The queue of commands.
`define QUEUE dut.lookahead.queue
wire [$clog2(LOOKAHEAD)-1:0] queue_head = `QUEUE.logic_ptr_popOnIo;
wire [LOOKAHEAD-1:0] queued_reads, queued_writes;
for (genvar k = 0; k < LOOKAHEAD; k++) begin : queue
  wire command_t command = `QUEUE.logic_ram[k];
  wire is_queued = $clog2(LOOKAHEAD)'(k - queue_head) < `QUEUE.io_occupancy;
  assign queued_reads[k] = is_queued && command.reads_ddr, queued_writes[k] = is_queued && command.writes_ddr;
  `INVARIANT(checked, is_queued -> is_checked(command))
  `INVARIANT(queued_inside, is_queued -> keeps_inside(command))
end
`INVARIANT(queue_pointers, `QUEUE.io_occupancy <= LOOKAHEAD && `QUEUE.io_occupancy >= `QUEUE.io_pop_valid &&
    `QUEUE.logic_ptr_pop == $bits(`QUEUE.logic_ptr_pop)'(`QUEUE.logic_ptr_popOnIo + `QUEUE.io_pop_valid))
`INVARIANT(queue_output, `QUEUE.io_pop_valid -> oldest == `QUEUE.logic_ram[queue_head])
`INVARIANT(oldest_inside, `QUEUE.io_pop_valid -> keeps_inside(oldest))

// Commands on their way there.
logic [PORT_STRIPES:0][7:0] fetched_rows;
always_comb begin
  fetched_rows[0] = 0;
  for (int k = 0; k < PORT_STRIPES; k++)
    fetched_rows[k+1] = fetched_rows[k] + (commands.is_held[k] ? commands.rows_more[k] + 8'd1 : 8'd0);
end
wire [7:0] decoding = dut.decoder.fetched_valid + dut.decoder.parsed_valid + dut.decoder.io_commands_valid;
wire [7:0] fetching_rows = dut.fetcher.ports_0.io_stripes_fire ? dut.fetcher.stripe_rows_more + 8'd1 : 8'd0;
`STATE(undispatched, 32, opening ? dut.job_commands : undispatched - dut.dispatch_fires)
`STATE(fetching, 8, dut.executing ? fetching + fetching_rows - dut.dispatch_fires : 0)
`INVARIANT(dispatches, dut.executing -> 32'(dut.dispatched + undispatched) == dut.job_commands)
`INVARIANT(commands_on_their_way, dut.executing ->
    9'(fetching) + dut.fetcher.ports_0.drain_row == fetched_rows[PORT_STRIPES] + decoding + `QUEUE.io_occupancy)
`INVARIANT(commands_left, dut.executing ->
    undispatched == (dut.fetcher.valid ? 32'(dut.fetcher.rest_more) + 1 : 0) + fetching)
`INVARIANT(commands_are_narrow, (dut.fetcher.valid -> dut.fetcher.rest_isNarrow) &&
    (commands.is_held & ~commands.is_narrow) == 0 && {dut.fetcher.asking_port, dut.fetcher.giving_port} == 0)
`INVARIANT(unfetched_inside, dut.fetcher.valid -> is_inside(dut.fetcher.rest_first, dut.fetcher.rest_more))

// The mover. A copy on the chip ends with the one row that is marked as its last.
`define MOVER(signal) dut.mover.signal
wire to_ddr = `MOVER(gather_active) && `MOVER(gather_toDdr), expects_ddr = `MOVER(scatter_expectsDdr);
wire from_ddr = `MOVER(scatter_active) && `MOVER(scatter_fromDdr), on_chip = `MOVER(scatter_active) && !from_ddr;
wire scatter_ends = `MOVER(scatter_step) && `MOVER(scatter_isLast);
localparam TRAVEL = $bits(`MOVER(staying_past)) + 1;
wire [TRAVEL:0] staying = {on_chip && `MOVER(scatter_step), `MOVER(staying_past), `MOVER(gather_active) && !to_ddr};
wire [TRAVEL:1] ending = {on_chip && scatter_ends, `MOVER(ending_past)};
`INVARIANT(gathering, `MOVER(gather_active) ?
    `MOVER(gather_isLast) == (`MOVER(gather_more) == 0) && (`MOVER(gather_cores) & occupied) == 0 :
    {`MOVER(gather_cores), `MOVER(gather_isGlobal)} == 0)
`INVARIANT(scattering, `MOVER(scatter_active) ?
    ((`MOVER(scatter_cores) & occupied) != 0 -> from_ddr && `MOVER(scatter_space) == SPACE_DATA) :
    {`MOVER(scatter_cores), `MOVER(scatter_isGlobal), `MOVER(scatter_step)} == 0)
for (genvar k = 0; k < CORES; k++) begin : fills
  `INVARIANT(between_results, io_requests_write_to[k] && from_ddr -> !cores[k].rules.due[1])
end
`INVARIANT(rows_from_ddr, from_ddr ? expects_ddr != scatter_ends : !expects_ddr)
`INVARIANT(rows_on_chip, $countones({ending, staying[0]}) == on_chip && (staying != 0 -> on_chip))
for (genvar k = 1; k <= TRAVEL; k++) begin : rows
  `INVARIANT(last_is_last, ending[k] -> staying[k] && staying[k-1:0] == 0)
end

// Reads: the stripes are dealt in turn, and each transfer that is awaited has its end among them.
wire [DATA_PORTS-1:0][SLOT_BITS:0] reading = `EACH_READER(held);
wire [7:0] stripes_read = `SUM_OF_READERS(held), read_ends = `SUM_OF_READERS(transfer_ends) + dut.reader.valid;
for (genvar k = 0; k < DATA_PORTS; k++) begin : read_turns
  `INVARIANT(dealt_in_turn, reading[k] == dealt(stripes_read, dut.reader.giving_port, k))
end
`INVARIANT(read_turn, dut.reader.giving_port < DATA_PORTS &&
    dut.reader.asking_port == port_after(dut.reader.giving_port, stripes_read))
`INVARIANT(reads_awaited, dut.executing ? read_ends == $countones({queued_reads, expects_ddr}) :
    read_ends >= expects_ddr)
`INVARIANT(unread_inside, dut.reader.valid ->
    is_inside(dut.reader.rest_first, more_beats(dut.reader.rest_more, dut.reader.rest_isNarrow)))

// Writes, likewise.
wire [DATA_PORTS-1:0][SLOT_BITS:0] writing = `EACH_WRITER(held), unfilled = `EACH_WRITER(unfilled);
wire [7:0] stripes_written = `SUM_OF_WRITERS(held), stripes_unfilled = $countones(dut.writer.opened_past);
wire [DATA_PORTS-1:0] has_room;
for (genvar k = 0; k < DATA_PORTS; k++) begin : write_turns
  assign has_room[k] = writing[k] != PORT_STRIPES;
  `INVARIANT(dealt_in_turn, writing[k] == dealt(stripes_written, dut.writer.retiring_port, k))
  `INVARIANT(filled_in_turn, unfilled[k] == dealt(stripes_unfilled, dut.writer.filling_port, k))
end
`INVARIANT(write_turn, dut.writer.retiring_port < DATA_PORTS && dut.writer.filling_port < DATA_PORTS &&
    dut.writer.opening_port == port_after(dut.writer.retiring_port, stripes_written) &&
    dut.writer.opening_port == port_after(dut.writer.filling_port, stripes_unfilled))
`INVARIANT(told_of_room, dut.writer.io_reserve_ready -> has_room[dut.writer.opening_port])
`INVARIANT(reserving, dut.writer.more != 0 -> to_ddr && has_room[dut.writer.opening_port])
for (genvar k = 0; k < $bits(dut.writer.opened_past); k++) begin : reservations
  `INVARIANT(in_a_stripe, dut.writer.reserved_past[k] ? dut.writer.opened_past[k:0] != 0 || dut.writer.more != 0 :
      !dut.writer.opened_past[k])
end
wire [16:0] rows_unwritten = `MOVER(gather_more) + dut.writer.more;
`INVARIANT(unwritten_inside, to_ddr -> !rows_unwritten[16] &&
    is_inside(dut.writer.first, more_beats(rows_unwritten, 0)))

wire [7:0] pending = $countones({queued_writes, to_ddr, dut.writer.io_written}) + `SUM_OF_WRITERS(transfer_ends);
wire [PENDING_WRITES-1:0] is_pending;
for (genvar k = 0; k < PENDING_WRITES; k++)
  assign is_pending[k] = $clog2(PENDING_WRITES)'(k - dut.lookahead.oldest) < pending;
`INVARIANT(writes_pending, dut.executing -> pending <= PENDING_WRITES && dut.lookahead.pending == is_pending &&
    dut.lookahead.next_1 == $clog2(PENDING_WRITES)'(dut.lookahead.oldest + pending))
