// The secret offset: where it comes from, and that it moves the operands that ask for it and no others.
`include "common.svh"
`include "issue_rules.svh"
`include "generated.svh"

module index (`PORTS);
  `POWER_ON
  Index dut (.*);
  issue_rules #(.ASSUMED(1)) issued (.*);

  // `issue` asserts this.
  `ASSUME(tells_of_the_adder, io_adderTaken == issued.adder_taken[0])

  localparam MAC_WRITES = MAC_LATENCY - 1;
  localparam ADD_WRITES = ADD_LATENCY - 1;
  `HISTORY(taken, io_issued_valid && io_issued_payload_isIndex, OPERANDS)
  logic [OPERANDS:1][$clog2(LANES)-1:0] lane;
  always_ff @(posedge aclk) lane <= {lane[OPERANDS-1:1], $clog2(LANES)'(io_issued_payload_scale)};
  wire [LANES-1:0][ADDRESS_BITS-1:0] lanes = `EACH_LANE(dut.);
  logic [ADDRESS_BITS-1:0] offset;
  always_ff @(posedge aclk) offset <= !io_running ? 0 : taken[OPERANDS] ? lanes[lane[OPERANDS]] : offset;
  always_comb if (reset) idle_in_reset: assume (!io_running);

  `ASSERT(read_offsets, io_a == (io_issued_payload_movesA ? offset : 0) &&
      io_b == (io_issued_payload_movesB ? offset : 0))

  // A result goes where its instruction would have read, whatever the offset has become since.
  logic [MAC_WRITES:1][ADDRESS_BITS-1:0] moved;
  always_ff @(posedge aclk) moved <= {moved[MAC_WRITES-1:1], io_issued_payload_movesDst ? offset : ADDRESS_BITS'(0)};
  `ASSERT(write_offset, (issued.write[MAC_WRITES] -> io_write == moved[MAC_WRITES]) &&
    (issued.add[ADD_WRITES] -> io_write == moved[ADD_WRITES]))

  for (genvar k = 1; k <= MAC_WRITES; k++) begin : line
    localparam ADD_AGE = k - (MAC_LATENCY - ADD_LATENCY);
    wire from_add = ADD_AGE > 0 && issued.add[ADD_AGE>0?ADD_AGE:1];
    `INVARIANT(planes, issued.write[k] || from_add -> `PLANES(k - 1) == moved[from_add ? ADD_AGE : k])
  end
  `INVARIANT(held, dut.offset == offset && dut.taken_past == taken[OPERANDS:1] &&
    (taken[1] -> dut._zz_lane == lane[1]) && (taken[OPERANDS] -> dut.lane == lane[OPERANDS]))

  `COVER(writes_at_an_earlier_offset, issued.write[MAC_WRITES] && io_write != 0 && offset != 0 && io_write != offset)
endmodule
