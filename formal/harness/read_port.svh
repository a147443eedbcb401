// One port's reads. What AXI4 asks of the master is asserted, and what it asks of the slave is assumed.
// The slave may stall for ever, and answer with any data and any error.

`ADDRESSES(ar, read)
wire answers = `AXI(r_valid);
`STATE(owed, 8, owed + (ar.fire ? offered.more + 1 : 0) - answers)
`ASSUME(answers_what_was_asked, answers -> owed != 0)
`ASSERT(takes_answers, `AXI(r_ready))

wire is_quiet = owed == 0 && !ar_valid;
wire transfers = ar.fire || answers;

// Every beat that DDR owes has its place in a slot.
`SLOTS(`PORT.drained, `PORT.asked)
wire pointer_t unfilled = `PORT.asked - `PORT.filled;
wire [SLOT_BITS-1:0] filling = `PORT.filled, draining = `PORT.drained;
wire [7:0] taken = is_narrow[filling] ? `PORT.fill_row : `PORT.fill_row * BEATS_PER_WORD + `PORT.fill_lane;
wire [PORT_STRIPES-1:0][7:0] places;
for (genvar k = 0; k < PORT_STRIPES; k++)
  assign places[k] = SLOT_BITS'(k - filling) < unfilled ? stripes[k].more + 8'd1 - (k == filling ? taken : 8'd0) : 8'd0;
wire [7:0] asked = `PORT.io_stripes_fire ? `PORT.bursts.io_beats_payload_more + 8'd1 : 8'd0;
wire [7:0] addressed = ar.fire ? offered.more + 8'd1 : 8'd0;
`STATE(free, 8, free + asked - `PORT.answer_valid)
`STATE(unasked, 8, unasked + asked - addressed)
`ASSERT(no_beat_is_lost, `PORT.answer_valid -> unfilled != 0)
`INVARIANT(counted_places, `PORT.isFull == (held == PORT_STRIPES))
`INVARIANT(free_places, unfilled <= held && free == 8'(places[0] + places[1] + places[2] + places[3]))
`INVARIANT(beats_unasked, unasked == (has_rest ? rest.more + 1 : 0) + (ar_valid ? offered.more + 1 : 0))
`INVARIANT(beats_expected, 11'(free) == owed + unasked + `PORT.answer_valid)
`INVARIANT(fill_position, unfilled == 0 ? {`PORT.fill_row, `PORT.fill_lane} == 0 :
    `PORT.fill_row <= rows_more[filling] && `PORT.fill_lane < (is_narrow[filling] ? 1 : BEATS_PER_WORD))
`INVARIANT(drain_position, `PORT.drain_row <= (held == unfilled ? 0 : rows_more[draining]))
