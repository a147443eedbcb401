// Each transfer passes unchanged and once between the bus and the register map.
// A read beyond the map goes to its last word.
`include "common.svh"

module access (`PORTS);
  `POWER_ON
  SingleAccess dut (.*);

  `define PASSES(name, from, to, given, taken) \
    wire name``_enters = from``_valid && from``_ready; \
    `STATE(name``_is_held, 1, name``_enters || name``_is_held && !to``_ready) \
    `LATCHED(name``_held, given, name``_enters) \
    `ASSERT(name``_passes, to``_valid == name``_is_held && (name``_is_held -> !from``_ready && taken == name``_held))

  wire [11:0] word = io_outer_ar_payload_addr < 256 ? io_outer_ar_payload_addr & ~12'd3 : 12'd252;
  wire [35:0] given_write = {io_outer_w_payload_data, io_outer_w_payload_strb};
  wire [33:0] given_answer = {io_inner_r_payload_data, io_inner_r_payload_resp};
  `PASSES(aw, io_outer_aw, io_inner_aw, io_outer_aw_payload_addr, io_inner_aw_payload_addr)
  `PASSES(w, io_outer_w, io_inner_w, given_write, {io_inner_w_payload_data, io_inner_w_payload_strb})
  `PASSES(ar, io_outer_ar, io_inner_ar, word, io_inner_ar_payload_addr)
  `PASSES(b, io_inner_b, io_outer_b, io_inner_b_payload_resp, io_outer_b_payload_resp)
  `PASSES(r, io_inner_r, io_outer_r, given_answer, {io_outer_r_payload_data, io_outer_r_payload_resp})

  // An access starts in the first cycle in which none is under way. If both kinds wait, they take turns.
  wire starts_write, starts_read;
  `STATE(writing, 1, (starts_write || writing) && !(io_outer_b_valid && io_outer_b_ready))
  `STATE(reading, 1, (starts_read || reading) && !(io_outer_r_valid && io_outer_r_ready))
  `STATE(wrote_last, 1, starts_write || wrote_last && !starts_read)
  assign starts_write = !writing && !reading && io_outer_aw_valid && io_outer_w_valid &&
      !(io_outer_ar_valid && wrote_last);
  assign starts_read = !writing && !reading && io_outer_ar_valid && !starts_write;
  `STATE(admits, 3, (admits | {starts_write, starts_write, starts_read}) & ~{aw_enters, w_enters, ar_enters})
  `ASSERT(admits_in_turn, {io_outer_aw_ready, io_outer_w_ready, io_outer_ar_ready} ==
      (admits & ~{aw_is_held, w_is_held, ar_is_held}))
  `INVARIANT(state, {dut.writing, dut.reading, dut.writeWentLast} == {writing, reading, wrote_last} &&
      {dut._zz_io_outer_aw_ready, dut._zz_io_outer_w_ready, dut._zz_io_outer_ar_map_ready} == admits)

  `COVER(folds, io_inner_ar_valid && io_inner_ar_payload_addr == 252 && wrote_last == 0)
endmodule
