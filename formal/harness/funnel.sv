// One narrow AXI3 port serves the sequencer's ports as if each had DDR to itself.
`include "common.svh"

typedef struct packed {
  logic [1:0] port;
  logic [2:0] more;
  logic is_last;
} tag_t;

// One address channel: one port is served at a time, and their bursts are cut into pieces that cover them in order.
module pieces #(parameter int COUNT = 1) (
    input aclk, reset, is_answered,
    input [COUNT-1:0] valid, ready,
    input [COUNT-1:0][47:0] burst,
    input outer_valid, outer_ready,
    input [31:0] address,
    input [3:0] length,
    input [11:0] shape,
    // The RTL's own books.
    input tag_t [7:0] own_tags,
    input [3:0] own_asked, own_answered,
    input [4:0] own_done,
    input [4:0] own_grant
);
  wire cuts, ends;
  // The commands go first, and else the next data port that offers.
  wire grants, for_commands = COUNT == 4 && valid[COUNT-1];
  wire [1:0] next_data;
  `STATE(holds, 1, grants || holds && !(cuts && ends))
  `STATE(turn, 2, !grants ? turn : for_commands ? 3 : next_data)
  `STATE(last, 2, grants && !for_commands ? next_data : last)
  assign grants = !holds && valid != 0;
  assign next_data = valid[(last+1)%3] ? (last + 1) % 3 : valid[(last+2)%3] ? (last + 2) % 3 : last;
  `STATE(taken, 8, !cuts ? taken : ends ? 0 : taken + 8)
  for (genvar k = 0; k < COUNT; k++) begin : port
    `PREVIOUS(offered, burst[k])
    `STATE(waits, 1, valid[k] && !ready[k])
    `ASSUME(bursts_stay, waits -> valid[k] && burst[k] == offered)
    `ASSUME(bursts_are_legal, valid[k] -> 9'(burst[k][19:12]) + burst[k][7:0] < 256)
    `INVARIANT(in_a_burst, turn == k && holds -> waits && taken <= offered[7:0])
  end

  `STATE(asked, 4, asked + cuts)
  `STATE(answered, 4, answered + is_answered)
  wire [7:0] left = burst[turn][7:0] - taken;
  wire [2:0] more = ends ? left[2:0] : 3'd7;
  assign ends = left < 8, cuts = holds && !outer_valid && 4'(asked - answered) != 8;
  tag_t [7:0] tags;
  always_ff @(posedge aclk) if (cuts) tags[asked[2:0]] <= {turn, more, ends};
  wire tag_t oldest = tags[answered[2:0]];
  `ASSERT(takes_whole_bursts, ready == COUNT'(4'(cuts && ends) << turn))

  `STATE(offers, 1, cuts || offers && !outer_ready)
  `LATCHED(piece, {28'(burst[turn][47:12] + taken), 4'd0, more, 1'b1}, cuts)
  `ASSERT(offers_each_piece, outer_valid == offers && (offers -> {address, length} == piece))
  `ASSERT(pieces_are_legal, offers -> shape == {3'd3, 2'd1, 4'b0010, 3'b010} &&
      address[11:0] + 8 * (length + 1) <= 4096)

  // Those that DDR has taken and not answered.
  wire [3:0] owed = asked - answered - offers;
  `INVARIANT(books, {own_asked, own_answered, own_done, 3'd0, own_grant} ==
      {asked, answered, taken, holds, turn, last} && last < 3 && (holds || taken == 0) &&
      turn < COUNT && 4'(asked - answered) <= 8 && owed <= 8)
  for (genvar k = 0; k < 8; k++) begin : slot
    `INVARIANT(kept, 3'(k - answered) < 4'(asked - answered) -> own_tags[k] == tags[k] && tags[k].port < COUNT)
  end
endmodule

module funnel (`PORTS);
  `POWER_ON
  Funnel dut (.*);

  `define DATA(name) {io_data_2_``name, io_data_1_``name, io_data_0_``name}
  `define ALL(name) {io_commands_``name, `DATA(name)}
  `define BURST(of) {of``_payload_addr, of``_payload_len}
  `define BURSTS(side) `BURST(io_data_2_``side), `BURST(io_data_1_``side), `BURST(io_data_0_``side)
  `define TAG(of) {of``_port, of``_more, of``_isLast}
  `define REST(side, of) .aclk, .reset, .outer_valid(io_ddr_``side``_valid), .outer_ready(io_ddr_``side``_ready), \
      .address(io_ddr_``side``_payload_addr), .length(io_ddr_``side``_payload_len), \
      .shape({io_ddr_``side``_payload_size, io_ddr_``side``_payload_burst, io_ddr_``side``_payload_cache, \
          io_ddr_``side``_payload_prot}), \
      .own_tags({`TAG(dut.of``_tags_7), `TAG(dut.of``_tags_6), `TAG(dut.of``_tags_5), `TAG(dut.of``_tags_4), \
          `TAG(dut.of``_tags_3), `TAG(dut.of``_tags_2), `TAG(dut.of``_tags_1), `TAG(dut.of``_tags_0)}), \
      .own_asked(dut.of``_asked), .own_answered(dut.of``_answered), .own_done(dut.of``_done), \
      .own_grant({dut.of``_turn_holds, dut.of``_turn_port, dut.of``_turn_lastData})

  // Reads. Two transfers make a beat, which goes to the port that asked for it.
  wire arrives = io_ddr_r_valid, ends = arrives && io_ddr_r_payload_last;
  pieces #(4) reads (`REST(ar, reads), .valid(`ALL(ar_valid)), .ready(`ALL(ar_ready)),
      .burst({`BURST(io_commands_ar), `BURSTS(ar)}), .is_answered(ends));
  `STATE(arrived, 4, ends ? 0 : arrived + arrives)
  `LATCHED(low, io_ddr_r_payload_data, arrives)
  `LATCHED(low_response, io_ddr_r_payload_resp, arrives)
  if (1) begin : read
    `ASSUME(answers_what_was_asked, arrives -> reads.owed != 0 && ends == (arrived == {reads.oldest.more, 1'b1}))
  end
  wire gives = arrives && arrived[0];
  `ASSERT(gives_beats, io_ddr_r_ready && `ALL(r_valid) == 4'(gives) << reads.oldest.port && (gives ->
      `ALL(r_payload_data) == {4{io_ddr_r_payload_data, low}} &&
      `ALL(r_payload_last) == {4{ends && reads.oldest.is_last}} &&
      `ALL(r_payload_resp) == {4{io_ddr_r_payload_resp | low_response}}))
  `STATE(has_given, 1, has_given || gives)
  `ASSERT(keeps_no_beat, has_given && !arrived[0] -> dut.reads_low == 0)
  `INVARIANT(halves, dut.reads_isHigh == arrived[0] &&
      (arrived[0] -> {dut.reads_low, dut.reads_lowResponse} == {low, low_response}))

  // Writes. The data follow the pieces' order, and a burst is answered with its last piece.
  pieces #(3) writes (`REST(aw, writes), .valid(`DATA(aw_valid)), .ready(`DATA(aw_ready)), .burst({`BURSTS(aw)}),
      .is_answered(io_ddr_b_valid));
  wire sends = io_ddr_w_valid && io_ddr_w_ready;
  `STATE(sent, 4, sent + (sends && io_ddr_w_payload_last))
  `STATE(transfers, 4, sends && io_ddr_w_payload_last ? 0 : transfers + sends)
  wire tag_t sending = writes.tags[sent[2:0]];
  wire [2:0] offered = `DATA(w_valid);
  wire [5:0][63:0] halves_offered = `DATA(w_payload_data);
  `ASSERT(sends_beats, io_ddr_w_valid == (sent != writes.asked && offered[sending.port]) && (io_ddr_w_valid ->
      io_ddr_w_payload_data == halves_offered[{sending.port, transfers[0]}] && &io_ddr_w_payload_strb &&
      io_ddr_w_payload_last == (transfers == {sending.more, 1'b1})))
  `ASSERT(takes_whole_beats, (`DATA(w_ready) & offered) == 3'(sends && transfers[0]) << sending.port)

  if (1) begin : write
    `ASSUME(answers_what_was_asked, io_ddr_b_valid -> writes.owed != 0 && sent != writes.answered)
  end
  wire answers = io_ddr_b_valid && writes.oldest.is_last;
  `STATE(failed, 2, !io_ddr_b_valid ? failed : answers ? 0 : failed | io_ddr_b_payload_resp)
  `ASSERT(answers_bursts, io_ddr_b_ready && `DATA(b_valid) == 3'(answers) << writes.oldest.port &&
      (answers -> `DATA(b_payload_resp) == {3{failed | io_ddr_b_payload_resp}}))
  `INVARIANT(sending_books, {dut.writes_sent, dut.writes_transfers, dut.writes_earlier} == {sent, transfers, failed} &&
      (transfers != 0 -> sent != writes.asked) && 4'(sent - writes.answered) <= 4'(writes.asked - writes.answered))
  `INVARIANT(source, transfers[0] -> dut.writes_source == 3'd1 << sending.port)

  `COVER(reads_a_second_piece, gives && reads.answered == 1 && !reads.tags[0].is_last)
  `COVER(fails_a_long_write, answers && failed != 0)
endmodule
