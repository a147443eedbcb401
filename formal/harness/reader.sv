// An extent is cut into stripes that follow each other, and their rows come back in the order in which they were dealt.
`include "common.svh"

module reader (`PORTS);
  `POWER_ON
  DdrReader dut (.*);
  `include "generated.svh"

  logic [35:0] first;
  logic [16:0] left;
  logic narrow;
  wire [DATA_PORTS-1:0] offers = `EACH_PORT(io_stripes_valid), accepts = `EACH_PORT(io_stripes_ready);
  wire deals = (offers & accepts) != 0;
  wire [3:0] rows = left < STRIPE_ROWS ? left : STRIPE_ROWS;
  always_ff @(posedge aclk) begin
    if (deals) {first, left} <= {36'(first + STRIPE_ROWS * (narrow ? 1 : BEATS_PER_WORD)), 17'(left - rows)};
    if (io_cancel || reset) left <= 0;
    if (io_extents_valid && io_extents_ready && !reset)
      {first, left, narrow} <= {io_extents_payload_first, 17'(io_extents_payload_more) + 17'd1, io_extents_payload_isNarrow};
  end
  wire collects = io_rows_valid && io_rows_ready && io_rows_payload_endsStripe;
  `STATE(asking, 2, deals ? (asking + 1) % DATA_PORTS : asking)
  `STATE(giving, 2, collects ? (giving + 1) % DATA_PORTS : giving)
  `ASSERT(deals_in_turn, io_extents_ready == (left == 0) && offers == DATA_PORTS'(4'(left != 0) << asking))
  `ASSERT(cuts_stripes, left != 0 -> `EACH_PORT(io_stripes_payload_rows_first) == {DATA_PORTS{first}} &&
      `EACH_PORT(io_stripes_payload_rows_more) == {DATA_PORTS{3'(rows - 1)}} &&
      `EACH_PORT(io_stripes_payload_rows_isNarrow) == {DATA_PORTS{narrow}} &&
      `EACH_PORT(io_stripes_payload_endsTransfer) == {DATA_PORTS{left <= STRIPE_ROWS}})

  `define GIVEN(name, bits) (bits'(`EACH_PORT(name) >> bits * giving) == name)
  `ASSERT(collects_in_turn, `EACH_PORT(io_rows_ready) == DATA_PORTS'(4'(io_rows_ready) << giving) &&
      `GIVEN(io_rows_valid, 1) && `GIVEN(io_rows_payload_failed, 1) && `GIVEN(io_rows_payload_endsStripe, 1) &&
      `GIVEN(io_rows_payload_endsTransfer, 1))
  `ASSERT(gives_that_row, `GIVEN(io_rows_payload_data, W))

  `INVARIANT(rest, left <= 1 << 16 &&
      (left != 0 -> {dut.rest_first, dut.rest_more, dut.rest_isNarrow} == {first, 16'(left - 1), narrow}))
  `INVARIANT(turns, asking < DATA_PORTS && giving < DATA_PORTS &&
      {dut.asking_port, dut.giving_port, dut.rowSelector._zz_io_row} == {asking, giving, giving})

  `COVER(goes_round, deals && asking == DATA_PORTS - 1 && giving == 1 && left == 3)
endmodule
