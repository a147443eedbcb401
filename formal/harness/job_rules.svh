// The bargain between the registers and the sequencer. Each asserts its own side and assumes the other's.
module job_rules #(parameter bit JOBS_ASSUMED = 0) (
  input aclk, reset, io_job_valid, io_completion_valid,
  input [31:0] io_job_payload_first, io_job_payload_commands,
  input [BEAT_INDEX_BITS:0] io_window_beats
);
  wire [63:0] job = {io_job_payload_first, io_job_payload_commands};
  `PREVIOUS(earlier_job, job)
  `STATE(running, 1, io_job_valid && !io_completion_valid)

  if (1) begin : jobs
    localparam ASSUMED = JOBS_ASSUMED;
    `RULE(job_stays, running -> io_job_valid && job == earlier_job)
    `RULE(window_is_addressable, io_window_beats <= 1 << BEAT_INDEX_BITS)
  end
  if (1) begin : completions
    localparam ASSUMED = !JOBS_ASSUMED;
    `RULE(one_completion_a_job, io_completion_valid -> running)
  end
endmodule
