// The sequencer never stalls on its own account. All that sequencer.sv asserts is assumed here.
`include "sequencer.sv"

module progress (`PORTS);
  sequencer given (.*);
  wire reset = given.reset;

  // A job has finitely many of each of these steps: its phases, its commands, and their stripes, rows and transfers.
  `PREVIOUS(earlier_phase, given.dut.phase_1)
  wire takes_a_command = given.dut.fetcher.io_rows_valid && given.dut.fetcher.io_rows_ready ||
      given.dut.decoder.io_commands_valid && given.dut.decoder.io_commands_ready ||
      given.dut.lookahead.io_commands_valid && given.dut.lookahead.io_commands_ready;
  wire moves_a_row = given.dut.mover.gather_step || given.dut.mover.scatter_step ||
      given.dut.reader.io_rows_valid && given.dut.reader.io_rows_ready || given.dut.writer.reserved_past[$left(
      given.dut.writer.reserved_past)] || given.retires;
  wire advances = given.dut.phase_1 != earlier_phase || takes_a_command || moves_a_row || given.transfers;

  // Fairness: DDR in the end takes what is offered and gives what it owes, and a running core finishes.
  wire waits_for_cores = (given.dut.mover.scatter_cores & io_reports_writeDue) != 0 ||
      (given.draining ? given.occupied != 0 : given.dut.executing && given.sound && given.waits_for_cores);

  localparam PATIENCE = 6;
  `STATE(stalled, 4, io_job_valid && !advances && !given.waits_for_ddr && !waits_for_cores ? stalled + 1 : 0)
  `ASSERT(never_stalls, stalled <= PATIENCE)

  `COVER(bound_is_met, stalled == PATIENCE)
  `COVER(finishes_a_run, io_completion_valid && io_completion_payload_status == STATUS_DONE &&
      io_completion_payload_command == 1)
endmodule
