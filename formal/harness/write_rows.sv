// A port keeps its stripes, and sends their rows beat by beat. `sequencer` shows which stripe and beat each burst is
// at.
`include "common.svh"
`include "stripes.svh"

module write_rows (`PORTS, input [SLOT_BITS+2:0] any_place);
  `POWER_ON
  WritePort dut (.*);

  // One row of one slot, freely chosen.
  `LATCHED(place, any_place, reset)
  wire [SLOT_BITS-1:0] slot = place >> 3;
  `STATE(opened, SLOT_BITS + 1, opened + io_stripes_valid)
  `STATE(filled, SLOT_BITS + 1, filled + (io_rows_valid && io_rows_payload_last))
  `STATE(row, 3, io_rows_valid && io_rows_payload_last ? 0 : row + io_rows_valid)
  `ASSERT(counts, {dut.opened, dut.filled, dut.fill_row} == {opened, filled, row})

  `define PORT dut
  `SLOTS(dut.retired, dut.opened)
  wire [PORT_STRIPES-1:0] ends = `EACH_SLOT(endsTransfer);
  `LATCHED(stripe, {io_stripes_payload_rows_first, io_stripes_payload_rows_more, io_stripes_payload_endsTransfer},
      io_stripes_valid && SLOT_BITS'(opened) == slot)
  // `sequencer` asserts these.
  `ASSUME(stripes_find_room, io_stripes_valid -> held < PORT_STRIPES)
  `ASSUME(retires_what_it_holds, io_written_valid -> held != 0)
  `ASSERT(keeps_its_stripe, is_held[slot] -> {firsts[slot], rows_more[slot], ends[slot]} == stripe)

  wire arrives = io_rows_valid && {SLOT_BITS'(filled), row} == place;
  `LATCHED(value, io_rows_payload_fragment, arrives)
  wire sweeps = held == 0 && row == 0 && !io_rows_valid;
  `STATE(known, 1, known && !sweeps || arrives)
  wire loads = dut.send_data_valid && dut.send_data_ready;
  `LATCHED(beat, value[128*dut.send_lane+:128], loads)
  `STATE(offered, 1, loads ? known && {SLOT_BITS'(dut.sent), dut.send_row} == place : offered && !io_axi_w_ready)
  `ASSERT(sends_its_beat, offered -> io_axi_w_valid && io_axi_w_payload_data == beat)
  `ASSERT(writes_whole_beats, io_axi_w_valid -> &io_axi_w_payload_strb)
  `HISTORY(refused, io_axi_b_valid && io_axi_b_payload_resp != 0, 1)
  `ASSERT(tells_of_failure, io_failed == refused[1])
  `ASSERT(tells_of_the_end, io_written_valid -> io_written_payload == ends[SLOT_BITS'(dut.retired)])

  // `mover` shows that its input is zero between rows.
  `SWEEP(sweeps && io_rows_payload_fragment == 0, dut.buffer_1[place] == 0)
  `STATE(reloaded, 1, swept[SLOT_BITS+3] && !io_axi_w_valid && {SLOT_BITS'(dut.sent), dut.send_row} == place)
  `ASSERT(keeps_no_beat, reloaded -> io_axi_w_payload_data == 0)

  `INVARIANT(memory, known -> dut.buffer_1[place] == value)
  `INVARIANT(lanes, dut.send_lane < BEATS_PER_WORD)

  `COVER(sends_a_later_beat, offered && io_axi_w_ready && io_axi_w_payload_last)
endmodule
