// A job's life, as docs/microcode.md tells it: its phases, its status and its cycles. The sequencer's parts are hollow.
`include "common.svh"

module job (`PORTS);
  `POWER_ON
  Sequencer dut (.*);
  `include "generated.svh"

  typedef enum logic [2:0] {IDLE, OPENING, EXECUTING, DRAINING, REPORTING} phase_t;
  phase_t phase;
  `LATCHED(commands, io_job_payload_commands, phase == IDLE)
  `LATCHED(cycle_limit, io_job_payload_cycleLimit, phase == IDLE)
  `LATCHED(beats, io_window_beats, phase == IDLE)
  `PREVIOUS(job_end, 33'(io_job_payload_first) + io_job_payload_commands)
  `STATE(earlier_cycles, 33, phase == REPORTING ? 0 : earlier_cycles + io_job_valid)
  wire [32:0] cycles = earlier_cycles + 1;

  // DDR is dead once it has owed something, and moved no beat, for 2^16 cycles.
  `STATE(beats_read, DATA_PORTS + 1, {`EACH_PORT(r_valid) & `EACH_PORT(r_ready), io_commands_r_valid &&
      io_commands_r_ready})
  `STATE(beats_written, DATA_PORTS, `EACH_PORT(w_valid) & `EACH_PORT(w_ready))
  `STATE(owes, 1, dut.fetcher.io_waiting || dut.reader.io_waiting || dut.writer.io_busy)
  `STATE(silence, 17, owes && {beats_read, beats_written} == 0 ? silence + !silence[16] : 0)
  `STATE(write_failed, 1, dut.writer.io_failed)
  `STATE(is_quiet, 1, {dut.fetcher.io_busy, dut.decoder.io_busy, dut.lookahead.io_busy, dut.reader.io_busy,
      dut.mover.io_busy, dut.writer.io_busy} == 0)
  wire is_dead = silence[16];

  // `sequencer` shows when a command goes.
  `define OLDEST(field) dut.lookahead.io_commands_``field
  wire goes = phase == EXECUTING && `OLDEST(ready);
  wire [CORES-1:0] started = goes && `OLDEST(payload_isRun) ? `OLDEST(payload_copy_cores) : 0;
  `STATE(running, CORES, running & ~`EACH_CORE(finished) | started)
  `STATE(starting, CORES, started)

  // The first fault stops the cores. Of several in one cycle, the first in this list counts.
  wire [2:0] fault = dut.mover.io_failed || write_failed || is_dead ? STATUS_BUS_ERROR :
      `EACH_CORE(badInstruction) != 0 ? STATUS_BAD_INSTRUCTION : `EACH_CORE(callOverflow) != 0 ? STATUS_CALL_OVERFLOW :
      cycles >= cycle_limit ? STATUS_TIMEOUT : STATUS_DONE;
  logic [2:0] status;
  logic aborting;
  always_ff @(posedge aclk) begin
    case (phase)
      IDLE: {phase, status} <= {io_job_valid ? OPENING : IDLE, 3'(STATUS_DONE)};
      OPENING:
        if (!is_quiet && is_dead) {phase, status} <= {DRAINING, 3'(STATUS_BUS_ERROR)};
        else if (is_quiet && job_end > beats) {phase, status} <= {DRAINING, 3'(STATUS_OUTSIDE_WINDOW)};
        else if (is_quiet) phase <= EXECUTING;
      EXECUTING:
        if (`OLDEST(valid) && `OLDEST(payload_status) != STATUS_DONE) {phase, status} <=
        {DRAINING, `OLDEST(payload_status)};
        else if (io_completion_payload_command == commands) phase <= DRAINING;
      DRAINING: if (running == 0 && (is_quiet || is_dead && aborting)) phase <= REPORTING;
      default: {phase, aborting} <= {IDLE, 1'b0};
    endcase
    if (phase inside {EXECUTING, DRAINING} && !aborting && fault != STATUS_DONE)
      {phase, status, aborting} <= {DRAINING, fault, 1'b1};
    if (reset) {phase, aborting} <= {IDLE, 1'b0};
  end

  `ASSERT(completes, io_completion_valid == (phase == REPORTING))
  `ASSERT(tells_how_it_ended, phase != IDLE -> io_completion_payload_status == status)
  `ASSERT(counts_its_cycles, io_completion_payload_cycles == (cycles[32] ? 32'hffff_ffff : cycles[31:0]))
  `ASSERT(drives_the_cores, {io_requests_abort, io_requests_run_to} == {aborting, starting})
  `ASSERT(fetches_once, dut.fetcher.io_extents_valid ==
      (phase == OPENING && is_quiet && job_end <= beats && commands != 0))
  `ASSERT(discards_outside_a_job, phase != EXECUTING -> dut.fetcher.io_cancel && !dut.lookahead.io_enable &&
      `OLDEST(ready) &&
      (!dut.mover.io_expectsDdr -> dut.reader.io_cancel && dut.reader.io_rows_ready))
  `ASSERT(reports_activity, {io_activity_runningCores, io_activity_multiplying, io_activity_issuing,
      io_activity_readBeats,
      io_activity_writeBeats} == {`EACH_CORE(running), `EACH_CORE(multiplying), `EACH_CORE(issuing), beats_read,
      beats_written})

  // No write starts on the beats of a copy that still expects rows from DDR.
  wire [71:0] span = {`OLDEST(payload_span_first), `OLDEST(payload_span_last)};
  `LATCHED(loading, span, !dut.mover.io_expectsDdr)
  `STATE(has_loaded, 1, has_loaded || !dut.mover.io_expectsDdr)
  wire overtakes = `OLDEST(payload_writesDdr) && dut.mover.io_expectsDdr && span[71:36] <= loading[35:0] &&
      loading[71:36] <= span[35:0];
  wire is_free = `OLDEST(payload_copy_isFill) ||
      (running & (`OLDEST(payload_copy_cores) | `OLDEST(payload_copy_sourceCore))) == 0;
  `PREVIOUS(is_cleared, `OLDEST(valid) && !`OLDEST(ready) && `OLDEST(payload_status) == STATUS_DONE && is_free &&
      !overtakes &&
      (`OLDEST(payload_isRun) ? dut.mover.io_admitsRun : dut.mover.io_admits))
  `STATE(had_loaded, 1, has_loaded)
  `ASSERT(keeps_the_order_of_copies, had_loaded && phase == EXECUTING -> goes == is_cleared)
  `ASSERT(starts_each_copy, dut.mover.io_start_valid == (goes && !`OLDEST(payload_isRun)))

  `INVARIANT(state, {dut.phase_1, dut.cycles, dut.ddr_silence, dut.ddr_isAwaited, dut.writer_io_failed_regNext,
      dut.isQuiet,
      dut.busyCores, dut.jobEnd} == {phase, cycles, silence, owes, write_failed, is_quiet, running, job_end} &&
      phase <= REPORTING)
  `INVARIANT(job, phase != IDLE -> {dut.job_commands, dut.job_cycleLimit, dut.window_beats} ==
      {commands, cycle_limit, beats})
  `INVARIANT(loads, has_loaded -> {dut.dispatch_loading_first, dut.dispatch_loading_last} == loading)

  `COVER(times_out, io_completion_valid && status == STATUS_TIMEOUT)
  `COVER(finishes, io_completion_valid && status == STATUS_DONE && io_completion_payload_command == 1)
endmodule
