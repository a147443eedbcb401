// Two cores get the same requests, but different rows for their data and modulus memories, which also start different.
`include "common.svh"

module twin (`PORTS, input [W-1:0] other_row);
  `POWER_ON
  Core one (.*);
  `include "generated.svh"

  // A program row is the top beat.
  localparam BEAT = W / BEATS_PER_WORD;
  `ASSUME(same_program, io_requests_write_message_space == SPACE_PROGRAM ->
    other_row[W-1-:BEAT] == io_requests_write_message_content_row[W-1-:BEAT])

  // The program memories are written and read alike, as asserted here, and so they give the same instructions.
  `define PROGRAM_WRITE(of) (of.frontEnd.io_load_valid ? of.frontEnd.io_load_payload_row : BEAT'(0))
  `ASSERT(program_rows, `PROGRAM_WRITE(one) == `PROGRAM_WRITE(two))
  `ASSUME(same_fetch, one.frontEnd.program_1_spinal_port1 == two.frontEnd.program_1_spinal_port1)

  // generated.svh lists the signals; prove/twin.py says how they are found.
  `ASSERT(same_outputs, `OUTPUTS(one) == `OUTPUTS(two))
  `ASSERT(same_addresses, `ADDRESSES(one) == `ADDRESSES(two))
  // The data memories' addresses differ by the secret offsets alone. `index` shows that those are zero for every
  // operand that no index moves.
  `define UNMOVED(of) { \
    ADDRESS_BITS'(`WRITTEN(of) - (of.issue.io_write_valid ? of.index.io_write : 0)), \
    ADDRESS_BITS'(`READ_A(of) - (of.io_requests_read_to_regNext ? 0 : of.index.io_a)), \
    ADDRESS_BITS'(`READ_B(of) - of.index.io_b)}
  `ASSERT(same_names, `UNMOVED(one) == `UNMOVED(two))
  `ASSERT(same_enables, `ENABLES(one) == `ENABLES(two))
  `define SAME(name, register) \
    always_comb if (reset) name``_starts_alike: assume (one.register == two.register); \
    always_comb name: assert (one.register == two.register);
  `EACH_REGISTER

  `STATE(differed, 1, differed ||
    one.datapath.adder.io_valid && one.data_a_word != two.data_a_word && one.modulus_0 != two.modulus_0)
  `COVER(finishes_on_different_data, differed && io_reports_events_0_finished && !io_requests_abort)
  `COVER(reads_at_different_offsets, one.issue.io_issued_valid && `READ_B(one) != `READ_B(two))
  `COVER(stalls_on_different_data, differed && one.issue.io_reading && !one.issue.io_issued_valid)
endmodule
