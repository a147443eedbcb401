// A transfer is cut into stripes that follow each other, and each row goes to the port that has its stripe.
`include "common.svh"

module writer (`PORTS);
  `POWER_ON
  DdrWriter dut (.*);
  `include "generated.svh"

  // From a reservation to its row, as `mover` has it.
  localparam ROW = 6;
  wire reserves = io_reserve_valid && io_reserve_ready, opens;
  `STATE(earlier_rows, 3, opens ? 0 : earlier_rows + reserves)
  assign opens = reserves && (io_reserve_payload || earlier_rows == STRIPE_ROWS - 1);
  `STATE(turn, 2, opens ? (turn + 1) % DATA_PORTS : turn)
  `STATE(started, 1, started || io_start_valid)
  logic [35:0] first;
  always_ff @(posedge aclk) first <= io_start_valid ? io_start_payload :
      first + (opens ? STRIPE_ROWS * BEATS_PER_WORD : 0);
  `ASSERT(deals_in_turn, `EACH_PORT(io_stripes_valid) == DATA_PORTS'(4'(opens) << turn) &&
      io_reserve_ready == 1'(`EACH_PORT(io_hasRoom) >> turn))
  `ASSERT(cuts_stripes, opens && started -> `EACH_PORT(io_stripes_payload_rows_first) == {DATA_PORTS{first}} &&
      `EACH_PORT(io_stripes_payload_rows_more) == {DATA_PORTS{earlier_rows}} &&
      `EACH_PORT(io_stripes_payload_endsTransfer) == {DATA_PORTS{io_reserve_payload}})

  `HISTORY(reserved, reserves, ROW)
  `HISTORY(opened, opens, ROW)
  logic [ROW:1][1:0] earlier_turns;
  wire [ROW:0][1:0] turns = {earlier_turns, turn};
  always_ff @(posedge aclk) earlier_turns <= reset ? 0 : turns[ROW-1:0];
  `ASSERT(rows_follow, `EACH_PORT(io_rows_valid) == DATA_PORTS'(4'(reserved[ROW]) << turns[ROW]) &&
      `EACH_PORT(io_rows_payload_last) == {DATA_PORTS{opened[ROW]}} &&
      `EACH_PORT(io_rows_payload_fragment) == {DATA_PORTS{io_row}})
  `ASSERT(tells_of_failure, io_failed == |`EACH_PORT(io_failed))

  // Stripes retire in the order in which they were dealt.
  wire [DATA_PORTS-1:0] done = `EACH_PORT(io_written_valid), ends = `EACH_PORT(io_written_payload);
  `STATE(oldest, 2, done[oldest] ? (oldest + 1) % DATA_PORTS : oldest)
  `STATE(written, 1, done[oldest] && ends[oldest])
  `ASSERT(retires_in_turn, `EACH_PORT(io_written_ready) == DATA_PORTS'(4'd1 << oldest) && io_written == written &&
      io_busy == |`EACH_PORT(io_busy))

  `INVARIANT(retiring, oldest < DATA_PORTS && dut.retiring_port == oldest)
  `INVARIANT(state, {dut.more, dut.opening_port, dut.filling_port} == {earlier_rows, turn, turns[ROW]} &&
      {dut.reserved_past, dut.opened_past} == {reserved[ROW:1], opened[ROW:1]} && (started -> dut.first == first))
  for (genvar k = 1; k <= ROW; k++) begin : line
    `INVARIANT(in_turn, turns[k] < DATA_PORTS && turns[k-1] == (turns[k] + 32'(opened[k])) % DATA_PORTS)
  end

  `COVER(goes_round, reserved[ROW] && turns[ROW] == DATA_PORTS - 1 && started)
endmodule
