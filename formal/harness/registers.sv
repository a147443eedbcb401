// The register port keeps AXI4-Lite with any master that does, and hands on the window that was written.
`include "common.svh"
`include "channel_rules.svh"
`include "job_rules.svh"

module registers (`PORTS);
  `POWER_ON
  Registers dut (.*);
  job_rules jobs (.*);

  `CHANNEL(aw, 1, io_bus_aw, io_bus_aw_payload_addr)
  `CHANNEL(w, 1, io_bus_w, {io_bus_w_payload_data, io_bus_w_payload_strb})
  `CHANNEL(ar, 1, io_bus_ar, io_bus_ar_payload_addr)
  `CHANNEL(b, 0, io_bus_b, io_bus_b_payload_resp)
  `CHANNEL(r, 0, io_bus_r, {io_bus_r_payload_data, io_bus_r_payload_resp})

  // One answer to each access, after it. EXOKAY does not exist in AXI4-Lite.
  `STATE(addressed, 1, aw.fire || addressed && !b.fire)
  `STATE(written, 1, w.fire || written && !b.fire)
  `STATE(asked, 1, ar.fire || asked && !r.fire)
  `ASSERT(one_at_a_time, !(aw.fire && addressed || w.fire && written || ar.fire && asked))
  `ASSERT(write_answer_follows, io_bus_b_valid -> addressed && written && io_bus_b_payload_resp != 1)
  `ASSERT(read_answer_follows, io_bus_r_valid -> asked && io_bus_r_payload_resp != 1)

  // Neither kind of access starves the other. Cycles in which the master leaves an answer waiting do not count.
  localparam PATIENCE = 16;
  wire counts = !(io_bus_b_valid && !io_bus_b_ready || io_bus_r_valid && !io_bus_r_ready);
  wire writing = (io_bus_aw_valid || addressed) && (io_bus_w_valid || written);
  `STATE(write_wait, 5, writing && !io_bus_b_valid ? write_wait + counts : 0)
  `STATE(read_wait, 5, (io_bus_ar_valid || asked) && !io_bus_r_valid ? read_wait + counts : 0)
  `ASSERT(writes_are_answered, write_wait < PATIENCE)
  `ASSERT(reads_are_answered, read_wait < PATIENCE)

  // The window's three registers, as the master wrote them.
  `LATCHED(address, io_bus_aw_payload_addr, aw.fire)
  `LATCHED(data, io_bus_w_payload_data, w.fire)
  `LATCHED(strobes, io_bus_w_payload_strb, w.fire)
  wire [31:0] mask = {{8{strobes[3]}}, {8{strobes[2]}}, {8{strobes[1]}}, {8{strobes[0]}}};
  `define SHADOW(name, offset) `STATE(name, 32, b.fire && address[11:2] == offset / 4 ? name & ~mask | data & mask : \
    name)
  `SHADOW(base_low, 'h10)
  `SHADOW(base_high, 'h14)
  `SHADOW(beats, 'h18)
  localparam [31:0] MOST = 1 << BEAT_INDEX_BITS;
  `ASSUME(aligned, io_bus_aw_valid -> io_bus_aw_payload_addr[1:0] == 0)
  `ASSERT(window_as_written, !addressed ->
    io_window_base == {base_high[7:0], base_low[31:4]} && io_window_beats == (beats > MOST ? MOST : beats))
  `INVARIANT(shadows, !addressed -> {dut.window_base_low, dut.window_beats} == {base_low, beats})

  localparam ASSUMED = 0;
  `include "map_rules.svh"

  `COVER(sets_the_window, !addressed && io_window_beats == 5)
  `COVER(read_waits_for_a_write, b.fire && read_wait > 3)
  `COVER(completes_a_job, io_completion_valid)
endmodule
