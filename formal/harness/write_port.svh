// One port's writes. What AXI4 asks of the master is asserted, and what it asks of the slave is assumed.
// The slave may stall for ever, and answer with any error.

`ADDRESSES(aw, write)
wire w_valid = `AXI(w_valid), w_ready = `AXI(w_ready), w_last = `AXI(w_payload_last), answers = `AXI(b_valid);
`CHANNEL(w, 0, w, {`AXI(w_payload_data), `AXI(w_payload_strb), w_last})
`ASSERT(takes_answers, `AXI(b_ready))

// A write is answered after its address and its last beat.
`STATE(open_addresses, 5, open_addresses + aw.fire - answers)
`STATE(open_data, 5, open_data + (w.fire && w_last) - answers)
wire is_owed = open_addresses != 0 && open_data != 0;
`ASSUME(answers_what_was_asked, answers -> is_owed)

wire is_quiet = open_addresses == 0 && open_data == 0 && !aw_valid && !w_valid;
wire waits = aw_valid || w_valid || is_owed;
wire retires = `PORT.io_written_valid && `PORT.io_written_ready;
wire transfers = aw.fire || w.fire || answers;

// AW and W each cover every stripe's beats exactly, and each cuts them at a page's end alone. So WLAST agrees with
// AWLEN, whichever channel runs ahead.
`SLOTS(`PORT.retired, `PORT.opened)
`define STRIPE(pointer) stripes[SLOT_BITS'(pointer)]
pointer_t aw_stripe, w_stripe;
wire burst_t aw_whole = `STRIPE(aw_stripe), w_whole = `STRIPE(w_stripe);

logic aw_half;
wire aw_halves = crosses_page(aw_whole) && !aw_half;
wire [SLOT_BITS+1:0] aw_next = aw_valid ? {pointer_t'(aw_stripe + !aw_halves), aw_halves} : {aw_stripe, aw_half};
always_ff @(posedge aclk) {aw_stripe, aw_half} <= reset ? 0 : aw.fire ? aw_next : {aw_stripe, aw_half};
`ASSERT(addresses_cut_at_pages, aw_valid -> offered == (aw_half ? back(aw_whole) : front(aw_whole)))

logic [7:0] w_beat;
wire w_ends = w_beat == w_whole.more;
wire [SLOT_BITS+8:0] w_next = !w_valid ? {w_stripe, w_beat} :
    {pointer_t'(w_stripe + w_ends), 8'(w_ends ? 0 : w_beat + 1)};
always_ff @(posedge aclk) {w_stripe, w_beat} <= reset ? 0 : w.fire ? w_next : {w_stripe, w_beat};
`ASSERT(data_cut_at_pages, w_valid -> w_last == (w_ends || 8'(w_whole.first + w_beat) == PAGE - 1))

// How many held stripes are before a pointer.
`define AGE(pointer) pointer_t'(pointer - `PORT.retired)
wire pointer_t filled = `AGE(`PORT.filled), answered = `AGE(`PORT.answered), unfilled = held - filled;
`ASSERT(stripes_find_room, `PORT.io_stripes_valid -> held < PORT_STRIPES)
`ASSERT(retires_what_it_holds, `PORT.io_written_valid -> held != 0)
`ASSERT(no_row_is_lost, `PORT.io_rows_valid -> filled < PORT_STRIPES)
`INVARIANT(order, filled <= held && answered <= `AGE(aw_stripe) && answered <= `AGE(w_stripe) &&
    `AGE(aw_stripe) + int'(aw_valid || aw_half) <= filled && `AGE(`PORT.addressed) <= filled &&
    `AGE(w_stripe) + int'(w_valid || w_beat != 0) <= filled)
`INVARIANT(wide, (is_held & is_narrow) == 0)
for (genvar k = 0; k < PORT_STRIPES; k++) begin : slot
  `INVARIANT(stripe_inside, is_held[k] -> is_inside(stripes[k].first, stripes[k].more))
end

wire burst_t unaddressed = `STRIPE(aw_next >> 1);
`INVARIANT(address_position, (aw_half -> crosses_page(aw_whole)) && (aw_next[0] -> has_rest) &&
    `PORT.addressed == pointer_t'((aw_next >> 1) + has_rest) &&
    (has_rest -> rest == (aw_next[0] ? back(unaddressed) : unaddressed)))
`INVARIANT(data_position, {`PORT.sent, `PORT.send_beat} == w_next && (w_beat != 0 -> w_beat <= w_whole.more) &&
    `PORT.send_lane < BEATS_PER_WORD && `PORT.send_beat == `PORT.send_row * BEATS_PER_WORD + `PORT.send_lane)

// The bursts of the oldest stripes, by their number.
logic [PORT_STRIPES:0][5:0] bursts;
always_comb begin
  bursts[0] = 0;
  for (int k = 0; k < PORT_STRIPES; k++) bursts[k+1] = bursts[k] + 6'd1 + crosses_page(`STRIPE(`PORT.retired + k));
end
wire [6:0] acknowledged = bursts[answered] + `PORT.isHalfAnswered + `PORT.response_valid;
`INVARIANT(address_answers, acknowledged + open_addresses == bursts[`AGE(aw_stripe)] + aw_half)
`INVARIANT(data_answers, acknowledged + open_data == bursts[`AGE(w_stripe)] + (9'(w_whole.first[7:0]) + w_beat >= PAGE))
`INVARIANT(half_answer, `PORT.isHalfAnswered -> answered < filled && crosses_page(`STRIPE(`PORT.answered)))
`undef AGE
`undef STRIPE
