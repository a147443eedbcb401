// The sequencer never stalls on its own account. All that sequencer.sv asserts is assumed here.
`include "sequencer.sv"

module progress (`PORTS);
  sequencer given (.*);
  wire reset = given.reset;

  // `ranking` shows that a job has finitely many of these.
  `include "job_steps.svh"
  `PREVIOUS(earlier_phase, given.dut.phase_1)
  wire advances = given.dut.phase_1 != earlier_phase || steps;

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
