// The sequencer with any commands, any cores and any AXI slaves: the protocol, the window, and the order of service.
`include "common.svh"
`include "channel_rules.svh"
`include "core_rules.svh"
`include "job_rules.svh"
`include "stripes.svh"

module sequencer (`PORTS);
  `POWER_ON
  Sequencer dut (.*);
  job_rules #(.JOBS_ASSUMED(1)) jobs (.*);

  // A job's window is what the registers hold when it starts. It comes into force once the ports are quiet, which is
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
    return first >= base && 37'(first) + more < limit && limit <= 1 << 36;
  endfunction

  // It has a block for each port, of read_port.svh or write_port.svh. `EACH_READER and its like gather their signals.
  `include "generated.svh"
  wire ports_are_quiet = &{commands.is_quiet, `EACH_READER(is_quiet), `EACH_WRITER(is_quiet)};
  wire transfers = |{commands.transfers, `EACH_READER(transfers), `EACH_WRITER(transfers)};
  wire retires = |`EACH_WRITER(retires);
  wire waits_for_ddr = !commands.is_quiet || !(&`EACH_READER(is_quiet)) || |`EACH_WRITER(waits);

  wire [CORES-1:0] finished = `FINISHED, busy;
  for (genvar k = 0; k < CORES; k++) begin : cores
    core_rules #(.NOTICE(1)) rules (
        .aclk, .reset, .write(io_requests_write_to[k]), .space(io_requests_write_message_space),
        .read(io_requests_read_to[k]), .run(io_requests_run_to[k]), .finished(finished[k]),
        .write_due(io_reports_writeDue[k])
    );
    assign busy[k] = rules.busy;
  end

  `PREVIOUS(gave_up, dut.ddr_isDead)
  `ASSERT(window_moves_in_silence, takes_over -> ports_are_quiet)
  `ASSERT(works_in_its_own_window, dut.executing -> {base, limit} == {job_base, job_limit})
  `ASSERT(completes_in_silence, io_completion_valid -> busy == 0 && (ports_are_quiet || gave_up))

  // As the RTL packs it.
  typedef struct packed {
    logic [35:0] last, first;
    logic writes_ddr, reads_ddr;
    logic [2*$bits(dut.mover.io_start_payload_source)-1:0] rows;
    logic [15:0] more;
    logic [CORES-1:0] cores, source_core;
    logic is_fill;
    logic [2:0] to, from;
    logic [53:0] call;
    logic is_run;
    logic [2:0] status;
  } command_t;

  // The oldest command goes a cycle after the first in which its cores are idle, or it is a fill, and no copy under way
  // needs the same memory or half of the mover, or is yet to read what this one writes.
  wire command_t oldest = dut.lookahead.queue.logic_ram_spinal_port1;
  wire sound = dut.lookahead.io_commands_valid && oldest.status == STATUS_DONE;
  wire [CORES-1:0] named = oldest.cores | oldest.source_core, occupied = busy | io_requests_run_to;
  wire waits_for_cores = (named & occupied) != 0 && !oldest.is_fill;
  wire waits_for_a_copy = (named & (dut.mover.gather_cores | dut.mover.scatter_cores)) != 0 || !oldest.is_run && (
      oldest.from != SPACE_DDR && dut.mover.gather_active || oldest.to != SPACE_DDR && dut.mover.scatter_active ||
      (oldest.from == SPACE_GLOBAL || oldest.to == SPACE_GLOBAL) &&
          (dut.mover.gather_isGlobal || dut.mover.scatter_isGlobal));
  wire waits_for_a_read = oldest.writes_ddr && dut.mover.io_expectsDdr &&
      oldest.first <= dut.dispatch_loading_last && dut.dispatch_loading_first <= oldest.last;
  wire may_go = sound && !waits_for_cores && !waits_for_a_copy && !waits_for_a_read;
  `STATE(cleared, 1, dut.executing && may_go && !cleared)
  wire goes = dut.executing && cleared;
  `PREVIOUS(started, CORES'(!reset && goes && oldest.is_run ? oldest.cores : 0))
  `ASSERT(serves_at_once, dut.executing ->
      dut.lookahead.io_commands_ready == goes && dut.mover.io_start_valid == (goes && !oldest.is_run))
  `ASSERT(serves_no_earlier, cleared -> may_go)
  `ASSERT(starts_every_named_core, io_requests_run_to == started)

  `include "sequencer_invariants.svh"

  `COVER(write_crosses_a_page, writer_0.w.fire && writer_0.w_last && !writer_0.w_ends)
  `COVER(reads_the_last_beat, reader_1.ar.fire && reader_1.offered.first + reader_1.offered.more + 1 == limit)
  `COVER(refuses_a_copy, io_completion_valid && io_completion_payload_status == STATUS_OUTSIDE_WINDOW &&
      dut.job_commands == 1 && is_inside(base + dut.job_first, 0))
  `COVER(waits_for_the_last_core, dut.executing && sound && waits_for_cores && (named & busy) >> CORES - 1)
  `COVER(fills_a_running_core, (io_requests_write_to & busy) != 0)
endmodule
