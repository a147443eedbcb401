// The sequencer with any commands, any cores and any AXI slave: the protocol, the window, and the order of service.
`include "common.svh"
`include "channel_rules.svh"
`include "core_rules.svh"
`include "job_rules.svh"
`include "generated.svh"

module sequencer (`PORTS);
  `POWER_ON
  Sequencer dut (.*);
  job_rules #(.JOBS_ASSUMED(1)) jobs (.*);
  `include "ddr_model.svh"

  wire [CORES-1:0] finished = `FINISHED, busy;
  for (genvar k = 0; k < CORES; k++) begin : cores
    core_rules rules (
      .aclk, .reset, .write(io_requests_write_to[k]), .read(io_requests_read_to[k]), .run(io_requests_run_to[k]),
      .finished(finished[k])
    );
    assign busy[k] = rules.busy;
  end

  // A job's window is what the registers hold when it starts. It comes into force once the port is quiet, which is
  // at once unless the job before gave up on a silent DDR.
  wire opening = dut.phase_1 == dut.Phase_opening, draining = dut.phase_1 == dut.Phase_draining;
  wire takes_over = opening && dut.isQuiet;
  `LATCHED(job_base, io_window_base, !jobs.running)
  `LATCHED(job_beats, io_window_beats, !jobs.running)
  wire [36:0] job_limit = job_base + job_beats;
  `ASSUME(window_does_not_wrap, jobs.running -> job_limit <= 1 << 36)
  `LATCHED(base, job_base, takes_over)
  `LATCHED(limit, job_limit, takes_over)
  function automatic logic is_inside(logic [35:0] first, logic [27:0] more);
    return first >= base && 37'(first) + more < limit;
  endfunction
  `PREVIOUS(gave_up, dut.ddr_isDead)
  `ASSERT(reads_stay_inside, io_ddr_ar_valid -> is_inside(ar_first, io_ddr_ar_payload_len))
  `ASSERT(writes_stay_inside, io_ddr_aw_valid -> is_inside(aw_first, io_ddr_aw_payload_len))
  `ASSERT(window_moves_in_silence, takes_over -> port_is_quiet)
  `ASSERT(works_in_its_own_window, dut.executing -> {base, limit} == {job_base, job_limit})
  `ASSERT(completes_in_silence, io_completion_valid -> busy == 0 && (port_is_quiet || gave_up))

  // The oldest command goes as soon as the cores that it names are idle and the last copy is over.
  wire offered = dut.decoder.io_commands_valid;
  wire sound = offered && dut.decoder.io_commands_payload_status == STATUS_DONE;
  wire is_run = dut.decoder.io_commands_payload_isRun;
  wire [CORES-1:0] named = dut.decoder.io_commands_payload_copy_cores | dut.decoder.io_commands_payload_copy_sourceCore;
  wire [CORES-1:0] occupied = busy | io_requests_run_to;
  wire goes = dut.executing && sound && (named & occupied) == 0 && !dut.copying;
  `PREVIOUS(started, CORES'(!reset && goes && is_run ? dut.decoder.io_commands_payload_copy_cores : 0))
  `ASSERT(serves_at_once, dut.executing ->
    dut.decoder.io_commands_ready == goes && dut.mover.io_start_valid == (goes && !is_run))
  `ASSERT(starts_every_named_core, io_requests_run_to == started)

  // Neither queue that cannot push back ever has to.
  `ASSERT(no_command_is_lost, dut.reader.prefetched.io_push_valid -> dut.reader.prefetched.io_push_ready)
  `ASSERT(no_row_is_lost, dut.writer.buffer.io_push_valid -> dut.writer.buffer.io_push_ready)

  `include "sequencer_invariants.svh"

  `COVER(write_crosses_a_page, w.fire && io_ddr_w_payload_last && w_left > 1)
  `COVER(reads_the_last_beat, ar.fire && dut.mover.io_busy && ar_first + io_ddr_ar_payload_len + 1 == limit)
  `COVER(refuses_a_copy, io_completion_valid && io_completion_payload_status == STATUS_OUTSIDE_WINDOW &&
    dut.job_commands == 1 &&
    is_inside(base + dut.job_first, 0))
  `COVER(waits_for_the_last_core, dut.executing && sound && (named & busy) >> CORES - 1)
endmodule
