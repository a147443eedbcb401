// The DMA port: what AXI4 asks of the master is asserted, and what it asks of the slave is assumed.
// The slave may stall for ever, and answer with any data and any error.
localparam PAGE = 256;
localparam READS = 8;

`define ADDRESS(of) {of``_payload_addr, of``_payload_len, of``_payload_size, of``_payload_burst, of``_payload_cache, \
  of``_payload_prot}
`CHANNEL(ar, 0, io_ddr_ar, `ADDRESS(io_ddr_ar))
`CHANNEL(aw, 0, io_ddr_aw, `ADDRESS(io_ddr_aw))
`CHANNEL(w, 0, io_ddr_w, {io_ddr_w_payload_data, io_ddr_w_payload_strb, io_ddr_w_payload_last})
`ASSERT(takes_answers, io_ddr_r_ready && io_ddr_b_ready)

// Aligned, full-width, incrementing, and inside one 4 KiB page.
`define IS_LEGAL(of) (of``_payload_addr[3:0] == 0 && of``_payload_size == 4 && of``_payload_burst == 1 && \
  of``_payload_addr[11:0] + 16 * (of``_payload_len + 1) <= 4096)
`ASSERT(read_bursts_are_legal, io_ddr_ar_valid -> `IS_LEGAL(io_ddr_ar))
`ASSERT(write_bursts_are_legal, io_ddr_aw_valid -> `IS_LEGAL(io_ddr_aw))
wire [35:0] ar_first = io_ddr_ar_payload_addr[39:4], aw_first = io_ddr_aw_payload_addr[39:4];

// Reads have one ID, so they are answered in order.
wire r_ends = io_ddr_r_valid && io_ddr_r_payload_last;
`STATE(accepted, 4, accepted + ar.fire)
`STATE(answered, 4, answered + r_ends)
`STATE(r_beat, 8, r_ends ? 0 : r_beat + io_ddr_r_valid)
logic [READS-1:0][7:0] lengths;
always_ff @(posedge aclk) if (ar.fire) lengths[accepted[2:0]] <= io_ddr_ar_payload_len;
wire [3:0] open_reads = accepted - answered;
`ASSERT(few_reads, open_reads + io_ddr_ar_valid <= READS)
`ASSUME(read_answers, io_ddr_r_valid -> open_reads != 0 && io_ddr_r_payload_last == (r_beat == lengths[answered[2:0]]))

// A write is answered after its address and its last beat.
`STATE(open_addresses, 12, open_addresses + aw.fire - io_ddr_b_valid)
`STATE(open_data, 12, open_data + (w.fire && io_ddr_w_payload_last) - io_ddr_b_valid)
`ASSUME(write_answers, io_ddr_b_valid -> open_addresses != 0 && open_data != 0)

// AW and W each cover a copy's beats exactly, and each cuts them at page ends alone. So WLAST agrees with AWLEN,
// whichever channel runs ahead.
wire writes_begin = dut.writer.io_extent_valid;
wire [35:0] first_written = dut.writer.io_extent_payload_first;
wire [19:0] beats_written = dut.writer.io_extent_payload_more + 1;
wire [8:0] aw_beats = io_ddr_aw_payload_len + 1, aw_step = aw.fire ? aw_beats : 0;
`STATE(aw_next, 36, writes_begin ? first_written : aw_next + aw_step)
`STATE(aw_left, 20, writes_begin ? beats_written : aw_left - aw_step)
`STATE(w_next, 8, writes_begin ? first_written[7:0] : w_next + w.fire)
`STATE(w_left, 20, writes_begin ? beats_written : w_left - w.fire)
wire [8:0] aw_room = PAGE - aw_next[7:0];
wire writes_are_quiet = aw_left == 0 && w_left == 0 && open_addresses == 0 && open_data == 0;
`ASSERT(one_copy_at_a_time, writes_begin -> writes_are_quiet)
`ASSERT(addresses_cut_at_pages, io_ddr_aw_valid ->
  aw_first == aw_next && aw_beats == (aw_left < aw_room ? aw_left : aw_room))
`ASSERT(data_cut_at_pages, io_ddr_w_valid ->
  w_left != 0 && io_ddr_w_payload_last == (w_left == 1 || w_next == PAGE - 1))

wire port_is_quiet = writes_are_quiet && open_reads == 0 && !io_ddr_ar_valid;
