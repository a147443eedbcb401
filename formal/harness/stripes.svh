// What the proofs of the DMA ports share. `PORT is a port's instance, and `AXI(signal) one of the fabric's pins.

localparam PAGE = 256;
localparam SLOT_BITS = $clog2(PORT_STRIPES);
typedef logic [SLOT_BITS:0] pointer_t;

// A run of beats: its first, and their number less one.
typedef struct packed {
  logic [35:0] first;
  logic [7:0] more;
} burst_t;

function automatic logic [7:0] stripe_more(logic [$clog2(STRIPE_ROWS)-1:0] rows_more, logic is_narrow);
  return is_narrow ? 8'(rows_more) : 8'((rows_more + 1) * BEATS_PER_WORD - 1);
endfunction

function automatic logic crosses_page(burst_t run);
  return 9'(run.first[7:0]) + run.more >= PAGE;
endfunction

// The beats of a run before the end of its first page, and those after it.
function automatic burst_t front(burst_t run);
  return {run.first, crosses_page(run) ? ~run.first[7:0] : run.more};
endfunction

function automatic burst_t back(burst_t run);
  return {28'(run.first[35:8] + 1), 8'd0, 8'(run.first[7:0] + run.more)};
endfunction

// Of `total` stripes that were dealt in turn from port `first` on, those that went to `port`.
function automatic logic [7:0] dealt(logic [7:0] total, logic [1:0] first, int port);
  return 8'(total + 8'(DATA_PORTS - 1) - 8'(port >= first ? port - first : port + DATA_PORTS - first)) / 8'(DATA_PORTS);
endfunction

function automatic logic [1:0] port_after(logic [1:0] first, logic [7:0] total);
  return 8'(first + total) % 8'(DATA_PORTS);
endfunction

`define EACH_SLOT(field) {`PORT.stripes_3_``field, `PORT.stripes_2_``field, `PORT.stripes_1_``field, \
    `PORT.stripes_0_``field}

// A port's slots. Those from `oldest` up to `newest` are held.
`define SLOTS(oldest, newest) \
  wire [PORT_STRIPES-1:0][35:0] firsts = `EACH_SLOT(rows_first); \
  wire [PORT_STRIPES-1:0][$clog2(STRIPE_ROWS)-1:0] rows_more = `EACH_SLOT(rows_more); \
  wire [PORT_STRIPES-1:0] is_narrow = `EACH_SLOT(rows_isNarrow), is_held; \
  wire pointer_t held = newest - oldest; \
  wire burst_t [PORT_STRIPES-1:0] stripes; \
  for (genvar k = 0; k < PORT_STRIPES; k++) begin : slots \
    assign stripes[k] = {firsts[k], stripe_more(rows_more[k], is_narrow[k])}; \
    assign is_held[k] = SLOT_BITS'(k - oldest) < held; \
  end \
  wire [7:0] transfer_ends = $countones(is_held & `EACH_SLOT(endsTransfer)); \
  `INVARIANT(slots_suffice, held <= PORT_STRIPES)

// An address channel. Its bursts are aligned, full-width and incrementing, and lie in one 4 KiB page and in the window.
`define ADDRESSES(name, kind) \
  wire name``_valid = `AXI(name``_valid), name``_ready = `AXI(name``_ready); \
  wire [39:0] name``_address = `AXI(name``_payload_addr); \
  wire burst_t offered = {name``_address[39:4], `AXI(name``_payload_len)}; \
  wire [4:0] shape = {`AXI(name``_payload_size), `AXI(name``_payload_burst)}; \
  `CHANNEL(name, 0, name, {name``_address, offered, shape, `AXI(name``_payload_cache), `AXI(name``_payload_prot)}) \
  `ASSERT(kind``_bursts_are_legal, name``_valid -> \
      name``_address[3:0] == 0 && shape == {3'd4, 2'd1} && name``_address[11:0] + 16 * (offered.more + 1) <= 4096) \
  `ASSERT(kind``s_bypass_caches, name``_valid -> {`AXI(name``_payload_cache), `AXI(name``_payload_prot)} == \
      7'b0010_010) \
  `ASSERT(kind``s_stay_inside, name``_valid -> is_inside(offered.first, offered.more)) \
  wire has_rest = `PORT.bursts.valid; \
  wire burst_t rest = {`PORT.bursts.rest_first, `PORT.bursts.rest_more}; \
  `INVARIANT(rest_inside, has_rest -> is_inside(rest.first, rest.more))

// A port's rows are all zero once it has been idle for as many cycles. `place` is any of them.
`define SWEEP(is_idle, is_zero) \
  `STATE(swept, SLOT_BITS + 4, !(is_idle) ? 0 : swept + !swept[SLOT_BITS+3]) \
  `ASSERT(forgets_its_rows, swept[SLOT_BITS+3] -> is_zero) \
  `INVARIANT(sweeping, swept <= 8 << SLOT_BITS && \
      ((SLOT_BITS + 3)'(dut.fill_sweep_address - place - 1'b1) < swept -> is_zero))
