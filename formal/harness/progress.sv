// The sequencer never stalls on its own account. All that sequencer.sv asserts is assumed here.
`include "sequencer.sv"

module progress (`PORTS);
  sequencer given (.*);
  wire reset = given.reset;

  // A job has finitely many of each of these steps: its phases, its commands, and their rows and transfers.
  `PREVIOUS(earlier_phase, given.dut.phase_1)
  wire advances = given.dut.phase_1 != earlier_phase || given.offered && given.dut.decoder.io_commands_ready ||
    given.dut.mover.writes_step || given.ar.fire || io_ddr_r_valid || given.aw.fire || given.w.fire || io_ddr_b_valid;

  // Fairness: DDR in the end takes what is offered and gives what it owes, and a running core finishes.
  wire waits_for_ddr = io_ddr_ar_valid || io_ddr_aw_valid || io_ddr_w_valid || given.open_reads != 0 ||
    given.open_addresses != 0 && given.open_data != 0;
  wire waits_for_cores = given.draining ? given.occupied != 0 :
    given.dut.executing && given.sound && (given.named & given.occupied) != 0;

  localparam PATIENCE = 6;
  `STATE(stalled, 4, io_job_valid && !advances && !waits_for_ddr && !waits_for_cores ? stalled + 1 : 0)
  `ASSERT(never_stalls, stalled <= PATIENCE)

  `COVER(bound_is_met, stalled == PATIENCE)
  `COVER(finishes_a_run, io_completion_valid && io_completion_payload_status == STATUS_DONE &&
    io_completion_payload_command == 1)
endmodule
