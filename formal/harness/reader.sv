// An extent is cut into stripes that follow each other, and their rows come back in the order in which they were dealt.
`include "common.svh"

module reader (`PORTS);
  `POWER_ON
  `DUT dut (.*);
  `include "generated.svh"
  localparam COUNT = $bits(`EACH_PORT(io_busy)), MORE_BITS = $bits(io_extents_payload_more);

  logic [35:0] first;
  logic [MORE_BITS:0] left;
  logic narrow;
  wire [COUNT-1:0] offers = `EACH_PORT(io_stripes_valid), accepts = `EACH_PORT(io_stripes_ready);
  wire deals = (offers & accepts) != 0;
  wire [3:0] rows = left < STRIPE_ROWS ? left : STRIPE_ROWS;
  always_ff @(posedge aclk) begin
    if (deals) {first, left} <= {36'(first + STRIPE_ROWS * (narrow ? 1 : BEATS_PER_WORD)), $bits(left)'(left - rows)};
    if (io_cancel || reset) left <= 0;
    if (io_extents_valid && io_extents_ready && !reset)
      {first, left, narrow} <= {io_extents_payload_first, $bits(left)'(io_extents_payload_more + 1),
      io_extents_payload_isNarrow};
  end
  wire collects = io_rows_valid && io_rows_ready && io_rows_payload_endsStripe;
  `STATE(asking, 2, deals ? (asking + 1) % COUNT : asking)
  `STATE(giving, 2, collects ? (giving + 1) % COUNT : giving)
  `ASSERT(deals_in_turn, io_extents_ready == (left == 0) && offers == COUNT'(4'(left != 0) << asking))
  `ASSERT(cuts_stripes, left != 0 -> `EACH_PORT(io_stripes_payload_rows_first) == {COUNT{first}} &&
      `EACH_PORT(io_stripes_payload_rows_more) == {COUNT{3'(rows - 1)}} &&
      `EACH_PORT(io_stripes_payload_rows_isNarrow) == {COUNT{narrow}} &&
      `EACH_PORT(io_stripes_payload_endsTransfer) == {COUNT{left <= STRIPE_ROWS}})

  `define GIVEN(name, bits) (bits'(`EACH_PORT(name) >> bits * giving) == name)
  `ASSERT(collects_in_turn, `EACH_PORT(io_rows_ready) == COUNT'(4'(io_rows_ready) << giving) &&
      `GIVEN(io_rows_valid, 1) && `GIVEN(io_rows_payload_failed, 1) && `GIVEN(io_rows_payload_endsStripe, 1) &&
      `GIVEN(io_rows_payload_endsTransfer, 1))
  `ASSERT(gives_that_row, `GIVEN(io_rows_payload_data, W))
  `ASSERT(tells_its_state, io_busy == (left != 0 || |`EACH_PORT(io_busy)) && io_waiting == |`EACH_PORT(io_waiting))

  `INVARIANT(rest, left <= 1 << MORE_BITS &&
      (left != 0 -> {dut.rest_first, dut.rest_more, dut.rest_isNarrow} == {first, MORE_BITS'(left - 1), narrow}))
  `INVARIANT(turns, asking < COUNT && giving < COUNT &&
      dut.asking_port == asking && dut.giving_port == giving)
  if (COUNT > 1) begin : selector
    `INVARIANT(turn, dut.rowSelector._zz_io_row == giving)
  end

  `COVER(goes_round, deals && asking == COUNT - 1 && giving == 1 % COUNT && left == 3)
endmodule
