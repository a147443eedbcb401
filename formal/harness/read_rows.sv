// A port asks for the beats of its stripes, and gives the answers as their rows, in order.
`include "common.svh"
`include "stripes.svh"
`include "generated.svh"

module read_rows (`PORTS, input [SLOT_BITS+2:0] any_place, input [1:0] any_lane);
  `POWER_ON
  `DUT dut (.*);

  wire takes = io_stripes_valid && io_stripes_ready, gives = io_rows_valid && io_rows_ready;
  `ASSERT(asks_for_each_stripe, takes == (dut.bursts.io_beats_valid && dut.bursts.io_beats_ready) && (takes ->
      {dut.bursts.io_beats_payload_first, dut.bursts.io_beats_payload_more} ==
      {io_stripes_payload_rows_first, stripe_more(io_stripes_payload_rows_more, io_stripes_payload_rows_isNarrow)}))
  `ASSERT(offers_each_burst, {io_axi_ar_valid, io_axi_ar_ready, io_axi_ar_payload_addr, io_axi_ar_payload_len} ==
      {dut.bursts.io_burst_valid, dut.bursts.io_burst_ready, dut.bursts.io_burst_payload_first, 4'd0,
          dut.bursts.io_burst_payload_more})

  logic [PORT_STRIPES-1:0][2:0] more;
  logic [PORT_STRIPES-1:0] narrow, ends, failed;
  `HISTORY(answer, io_axi_r_valid, 1)
  `PREVIOUS(beat, io_axi_r_payload_data)
  `PREVIOUS(response, io_axi_r_payload_resp)

  // The place of the next answer, and of the next row to go.
  wire ends_row, fills, drains;
  `STATE(asked, SLOT_BITS + 1, asked + takes)
  `STATE(filled, SLOT_BITS + 1, filled + fills)
  `STATE(drained, SLOT_BITS + 1, drained + drains)
  `STATE(lane, 2, ends_row ? 0 : lane + answer[1])
  `STATE(row, 3, fills ? 0 : row + ends_row)
  `STATE(given, 3, drains ? 0 : given + gives)
  wire [SLOT_BITS-1:0] asking = asked, filling = filled, draining = drained;
  assign ends_row = answer[1] && (narrow[filling] || lane == BEATS_PER_WORD - 1);
  assign fills = ends_row && row == more[filling];
  assign drains = gives && given == more[draining];
  always_ff @(posedge aclk) begin
    if (takes) {more[asking], narrow[asking], ends[asking], failed[asking]} <=
        {io_stripes_payload_rows_more, io_stripes_payload_rows_isNarrow, io_stripes_payload_endsTransfer, 1'b0};
    if (answer[1] && response != 0) failed[filling] <= 1;
  end
  // `sequencer` asserts this.
  `ASSUME(no_beat_is_lost, answer[1] -> filled != asked)

  `ASSERT(gives_whole_stripes, io_rows_valid == (drained != filled) && io_busy == (drained != asked))
  `ASSERT(tells_of_waiting, io_waiting == (filled != asked))
  `ASSERT(takes_while_it_has_room, io_stripes_ready ==
      (dut.bursts.io_beats_ready && pointer_t'(asked - drained) != PORT_STRIPES) &&
      dut.bursts.io_beats_valid == (io_stripes_valid && pointer_t'(asked - drained) != PORT_STRIPES))
  `ASSERT(marks_its_rows, io_rows_valid ->
      {io_rows_payload_endsStripe, io_rows_payload_endsTransfer, io_rows_payload_failed} ==
      {given == more[draining], given == more[draining] && ends[draining], failed[draining]})

  // One beat of one row, freely chosen. A narrow row has its beat in every lane.
  `LATCHED(place, any_place, reset)
  `LATCHED(own_lane, any_lane < BEATS_PER_WORD ? any_lane : 2'd0, reset)
  wire arrives = answer[1] && {filling, row} == place && (narrow[filling] || lane == own_lane);
  `LATCHED(value, beat, arrives)
  `STATE(sweeps, 1, asked == drained && !io_stripes_valid)
  `STATE(known, 1, known && !sweeps || arrives)
  `ASSERT(gives_its_beat, known && io_rows_valid && {draining, given} == place ->
      io_rows_payload_data[128*own_lane+:128] == value)

  wire pointer_t held = asked - drained;
  `define PORT dut
  wire [PORT_STRIPES-1:0][2:0] own_more = `EACH_SLOT(rows_more);
  wire [PORT_STRIPES-1:0] own_narrow = `EACH_SLOT(rows_isNarrow), own_ends = `EACH_SLOT(endsTransfer);
  for (genvar k = 0; k < PORT_STRIPES; k++) begin : slot
    `INVARIANT(kept, SLOT_BITS'(k - draining) < held ->
        {own_more[k], own_narrow[k], own_ends[k], dut.failed[k]} == {more[k], narrow[k], ends[k], failed[k]})
  end
  wire [BEATS_PER_WORD-1:0][127:0] stored = `EACH_LANE(place);
  `SWEEP(sweeps, stored == 0)
  `ASSERT(keeps_no_beat, sweeps -> dut.answer_payload_data == 0)
  `INVARIANT(idle, dut._zz_fill_sweep_address == sweeps && (sweeps -> asked == drained))
  `INVARIANT(fullness, dut.isFull == (held == PORT_STRIPES))
  `INVARIANT(positions, {dut.asked, dut.filled, dut.drained, dut.fill_row, 2'(dut.fill_lane), dut.drain_row} ==
      {asked, filled, drained, row, lane, given} && held <= PORT_STRIPES && pointer_t'(filled - drained) <= held)
  `INVARIANT(lanes, lane < BEATS_PER_WORD && own_lane < BEATS_PER_WORD)
  `INVARIANT(answered, dut.answer_valid == answer[1] &&
      (answer[1] -> {dut.answer_payload_data, dut.answer_payload_resp} == {beat, response}))
  `INVARIANT(memory, known -> stored[own_lane] == value)

  `COVER(gives_a_last_lane, known && drains && {draining, given} == place && own_lane == BEATS_PER_WORD - 1 &&
      !narrow[draining])
endmodule
