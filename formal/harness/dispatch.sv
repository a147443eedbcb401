// The wiring between the sequencer's parts, which are hollow, and what it makes of the oldest command.
`include "common.svh"

module dispatch (`PORTS);
  `POWER_ON
  Sequencer dut (.*);
  `include "generated.svh"

  // `sequencer` shows when a command goes.
  wire goes = dut.executing && dut.lookahead.io_commands_ready;
  `define CALL(of) {of``target, of``count, of``offsets_0, of``offsets_1, of``offsets_2}
  `PREVIOUS(call, `CALL(dut.lookahead.io_commands_payload_call_))
  `ASSERT(runs_its_call, io_requests_run_to != 0 -> `CALL(io_requests_run_message_) == call)
  `ASSERT(writes_its_beats, dut.writer.io_start_valid == (goes && dut.lookahead.io_commands_payload_writesDdr) &&
      dut.writer.io_start_payload == dut.lookahead.io_commands_payload_span_first)
  `ASSERT(loses_no_row, dut.mover.io_fromDdr_valid == dut.reader.io_rows_valid &&
      (dut.executing || dut.mover.io_expectsDdr -> dut.reader.io_rows_ready == dut.mover.io_fromDdr_ready &&
      !dut.reader.io_cancel))
  `ASSERT(keeps_its_commands, dut.executing -> dut.lookahead.io_enable && !dut.fetcher.io_cancel)

  // A job is what the registers offered while the sequencer was idle.
  wire is_idle = dut.phase_1 == dut.Phase_idle;
  `LATCHED(base, io_window_base, is_idle)
  `LATCHED(beats, io_window_beats, is_idle)
  `LATCHED(first, io_job_payload_first, is_idle)
  `LATCHED(commands, io_job_payload_commands, is_idle)
  `STATE(gone, 32, is_idle ? 0 : gone + goes)
  `ASSERT(checks_against_its_window, !is_idle -> {dut.decoder.io_window_base, dut.decoder.io_window_beats} ==
      {base, beats})
  `ASSERT(fetches_its_commands, dut.fetcher.io_extents_valid -> dut.fetcher.io_extents_payload_isNarrow &&
      {dut.fetcher.io_extents_payload_first, dut.fetcher.io_extents_payload_more} ==
      {36'(base + first), 28'(commands - 1)})
  `ASSERT(counts_its_commands, !is_idle -> io_completion_payload_command == gone)
  `INVARIANT(job, !is_idle -> {dut.job_first, dut.job_commands} == {first, commands})

  `COVER(runs, io_requests_run_to != 0)
  `COVER(writes, dut.writer.io_start_valid)
endmodule
