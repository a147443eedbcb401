// The issue logic against the rules of docs/microcode.md, for any stream of instructions.
`include "common.svh"
`include "issue_rules.svh"
`include "generated.svh"

module issue (`PORTS, input pick);
  `POWER_ON
  Issue dut (.*);
  issue_rules issued (.*);

  // `core` asserts this of the front end.
  `ASSUME(offered_with_room, io_decoded_valid -> io_hasRoom)

  localparam MAC_WRITES = MAC_LATENCY - 1;
  localparam ADD_WRITES = ADD_LATENCY - 1;
  logic [MAC_WRITES:1][ADDRESS_BITS-1:0] dst;
  always_ff @(posedge aclk) dst <= {dst[MAC_WRITES-1:1], io_issued_payload_dst};

  // An index takes the adder's slot, and writes nothing.
  `HISTORY(index, io_issued_valid && io_issued_payload_isIndex, INDEX_LATENCY - 1)
  `HISTORY(add, issued.add[0] && !io_issued_payload_isIndex, ADD_WRITES)
  wire in_flight = issued.write[MAC_WRITES:1] != 0 || add[ADD_WRITES:1] != 0;
  wire offset_is_due = index[INDEX_LATENCY-1:1] != 0;
  `ASSERT(waits_for_the_offset, offset_is_due -> !io_issued_valid)
  `ASSERT(tells_of_the_adder, io_adderTaken == issued.adder_taken[0])
  `INVARIANT(additions, (add & ~issued.add[ADD_WRITES:0]) == 0)

  // Each result is written once, at its fixed latency and to its own address, and nothing else is written.
  `ASSERT(writes_once, 2'(io_write_valid) == 2'(issued.write[MAC_WRITES]) + 2'(add[ADD_WRITES]))
  `ASSERT(write_address, io_write_valid -> io_write_payload == dst[add[ADD_WRITES] ? ADD_WRITES : MAC_WRITES])
  `ASSERT(busy_in_flight, in_flight || io_issued_valid -> io_busy)
  `ASSERT(reads_operands, io_issued_valid -> io_reading)

  // Bit k is the write in flight that lands in MAC_WRITES - k cycles.
  wire is_mac = io_issued_payload_isMac;
  wire [MAC_WRITES:1] pending, conflicts;
  for (genvar k = 1; k <= MAC_WRITES; k++) begin : line
    localparam ADD_AGE = k - (MAC_LATENCY - ADD_LATENCY);
    wire from_add = ADD_AGE > 0 && add[ADD_AGE>0?ADD_AGE:1];
    wire [ADDRESS_BITS-1:0] address = from_add ? dst[ADD_AGE>0?ADD_AGE:1] : dst[k];
    assign pending[k] = issued.write[k] || from_add;
    assign conflicts[k] = pending[k] &&
      (address == io_issued_payload_a || address == io_issued_payload_b || !is_mac && address == io_issued_payload_dst);
    `INVARIANT(planes, pending[k] -> address == `SCOREBOARD_ADDRESS(k - 1))
  end
  wire slot_taken = !is_mac ? issued.adder_taken[0] :
    issued.multiplier_taken[0] || io_issued_payload_finish == FINISH_REDUCE && issued.quotient_taken[0];
  `ASSERT(no_hazard, io_issued_valid -> conflicts == 0)
  `ASSERT(issues_at_once, io_reading && conflicts == 0 && !slot_taken && !offset_is_due -> io_issued_valid)

  // One instruction, freely chosen, leaves the queue unchanged and after exactly those that were ahead of it.
  `define FIELDS(of) {of``movesB, of``movesA, of``movesDst, of``isIndex, \
    of``b, of``a, of``dst, of``finish, of``scale, of``negate, of``isMac}
  wire picks;
  `STATE(held, $clog2(ISSUE_QUEUE + 1), held + io_decoded_valid - io_issued_valid)
  `STATE(ahead, $clog2(ISSUE_QUEUE + 1), (picks ? held : ahead) - io_issued_valid)
  `STATE(following, 1, picks || following && !(io_issued_valid && ahead == 0))
  assign picks = !following && io_decoded_valid && pick;
  `LATCHED(chosen, `FIELDS(io_decoded_payload_), picks)
  `HISTORY(occupied, held != io_issued_valid, 1)
  `ASSERT(in_order, following && ahead == 0 && io_issued_valid -> `FIELDS(io_issued_payload_) == chosen)
  `ASSERT(none_invented, io_issued_valid -> held != 0)
  `ASSERT(none_stranded, occupied[1] -> io_reading)
  `ASSERT(busy_until_done, io_busy == (held != 0 || in_flight))
  `ASSERT(room, io_hasRoom == (held < ISSUE_QUEUE))

  wire [$clog2(ISSUE_QUEUE)-1:0] queued = dut.queue_pushed - dut.queue_popped;
  wire [$clog2(ISSUE_QUEUE)-1:0] place = dut.queue_popped + ahead - dut.headValid;
  `INVARIANT(counts, dut.queue_held == held && held == queued + dut.headValid && (dut.headValid || queued <= 1))
  `INVARIANT(stored, following -> ahead < held &&
    (ahead == 0 && dut.headValid ? `FIELDS(io_issued_payload_) : dut.queue_entries[place]) == chosen)
  `INVARIANT(scoreboard, dut.scoreboard_pending == pending && (dut.headValid -> dut.scoreboard_awaited == conflicts))
  `INVARIANT(timelines, dut.reduced_past == issued.reduce[PRODUCT_SLOT:1] && dut.shifted_past == issued.shift[1] &&
    dut.indexed_past == index[INDEX_LATENCY-1:1])

  `COVER(fills, !io_hasRoom && following && ahead > 1)
  `COVER(waits_for_a_product, conflicts[MAC_WRITES] && issued.write[MAC_WRITES] && io_reading)
  `COVER(waits_for_the_adder, io_reading && !is_mac && slot_taken && conflicts == 0)
  `COVER(waits_for_the_multiplier, io_reading && is_mac && issued.reduce[PRODUCT_SLOT] && conflicts == 0)
endmodule
