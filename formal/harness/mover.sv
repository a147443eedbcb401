// A copy moves the rows that it names, and no others. A zero source gives zeros. The cores and DDR give any rows.
`include "common.svh"

module mover (`PORTS, input [$clog2(GLOBAL_WORDS)-1:0] any_address);
  `POWER_ON
  Mover dut (.*);

  localparam ROW_BITS = $bits(io_start_payload_source), GLOBAL_BITS = $clog2(GLOBAL_WORDS);
  // From asking for a row: a core's answer, the row for DDR, and the write of one that stays on the chip.
  localparam ANSWER = 5, ROW = ANSWER + 1, WRITE = ROW + 1;

  // Where a row comes from, or goes to.
  typedef struct packed {
    logic [2:0] space;
    logic [CORES-1:0] cores;
    logic [ROW_BITS-1:0] address;
  } place_t;
  function automatic place_t after(place_t place, logic [3:0] rows);
    return {place.space, place.cores, ROW_BITS'(place.address + rows)};
  endfunction

  wire place_t source = {io_start_payload_from, io_start_payload_sourceCore, io_start_payload_source};
  wire place_t destination = {io_start_payload_to, io_start_payload_cores, io_start_payload_destination};
  function automatic logic is_source(place_t place);
    return place.space <= SPACE_DATA && (place.space == SPACE_DATA) == (place.cores != 0);
  endfunction
  function automatic logic is_destination(place_t place);
    return place.space >= SPACE_DATA == (place.cores != 0);
  endfunction
  // `decoder` and `sequencer` assert these.
  `ASSUME(sound_commands, io_start_valid -> is_source(source) && is_destination(destination) &&
      (source.space != SPACE_DDR || destination.space != SPACE_DDR))
  `ASSUME(waits_its_turn, io_start_valid -> io_admits)

  // A copy from the chip. It takes a row in every cycle, unless DDR has no room.
  place_t from, to;
  logic [16:0] left;
  wire to_ddr = to.space == SPACE_DDR, takes = left != 0 && (!to_ddr || io_ddrReserve_ready);
  always_ff @(posedge aclk) begin
    if (takes) {from, to, left} <= {after(from, 1), after(to, 1), 17'(left - 1)};
    if (io_start_valid && source.space != SPACE_DDR) {from, to, left} <= {source, destination,
        17'(io_start_payload_more) + 17'd1};
    if (reset) left <= 0;
  end
  `ASSERT(reads_its_source, io_coreRead_to == (takes ? from.cores : 0) &&
      (io_coreRead_to != 0 -> io_coreRead_message == ADDRESS_BITS'(from.address)))
  `ASSERT(reserves_each_row, io_ddrReserve_valid == (left != 0 && to_ddr) &&
      (io_ddrReserve_valid -> io_ddrReserve_payload == (left == 1)))

  // Each row in flight carries both its places.
  `HISTORY(taken, takes, ROW)
  `HISTORY(stays, takes && !to_ddr, WRITE)
  `HISTORY(last, takes && !to_ddr && left == 1, WRITE)
  place_t [WRITE:1] froms, tos;
  always_ff @(posedge aclk) {froms, tos} <= {froms[WRITE-1:1], from, tos[WRITE-1:1], to};
  `PREVIOUS(global_read, dut.global_words[GLOBAL_BITS'(froms[ANSWER-2].address)])
  `PREVIOUS(global_word, global_read)
  wire [W-1:0] answer = froms[ANSWER].space == SPACE_DATA ? io_coreRow : froms[ANSWER].space == SPACE_GLOBAL ?
      global_word : 0;
  `PREVIOUS(row, answer)
  `ASSERT(zero_is_zero, taken[ROW] && froms[ROW].space == SPACE_ZERO -> io_ddrRow == 0)
  `ASSERT(gathers_its_row, taken[ROW] -> io_ddrRow == row)

  // A copy from DDR. It takes rows until the reader marks the last, in the cycles that its cores leave.
  place_t loading;
  wire starts_load = io_start_valid && source.space == SPACE_DDR, arrives = io_fromDdr_valid && io_fromDdr_ready;
  `STATE(expects, 1, starts_load || expects && !(arrives && io_fromDdr_payload_endsTransfer))
  always_ff @(posedge aclk) loading <= starts_load ? destination : after(loading, arrives);
  `HISTORY(arrived, arrives, 1)
  `HISTORY(failed, arrives && io_fromDdr_payload_failed, 1)
  `ASSERT(takes_from_ddr, io_expectsDdr == expects && io_fromDdr_ready == (expects &&
      (loading.cores & io_writeDue) == 0))
  `ASSERT(tells_of_failure, io_failed == failed[1])

  wire writes = stays[WRITE] || arrived[1];
  wire place_t next_place = arrives ? loading : tos[ROW];
  place_t place;
  always_ff @(posedge aclk) place <= next_place;
  `PREVIOUS(written, arrives ? io_fromDdr_payload_data : row)
  `ASSERT(writes_its_destination, io_coreWrite_to == (writes ? place.cores : 0) && (io_coreWrite_to != 0 ->
      {io_coreWrite_message_space, io_coreWrite_message_content_address} == {place.space, 11'(place.address)}))
  `ASSERT(writes_its_row, io_coreWrite_to != 0 -> io_coreWrite_message_content_row == written)
  `ASSERT(busy_until_written, io_busy == (left != 0 || stays[WRITE:1] != 0 || expects || arrived[1]))

  // The next command may go unless a copy under way has its cores, its half of the mover, or the global memory.
  wire place_t scattering = {dut.scatter_space, dut.scatter_cores, dut.scatter_address};
  wire gathering = left != 0, copying = gathering && !to_ddr;
  wire is_scattering = copying || stays[WRITE:1] != 0 || expects || arrived[1];
  wire [CORES-1:0] in_use = (gathering ? from.cores : 0) | (is_scattering ? scattering.cores : 0);
  wire uses_global = gathering && from.space == SPACE_GLOBAL || is_scattering && scattering.space == SPACE_GLOBAL;
  `ASSERT(admits, io_admitsRun == (((source.cores | destination.cores) & in_use) == 0) && io_admits == (io_admitsRun &&
      !(gathering && source.space != SPACE_DDR) && !(is_scattering && destination.space != SPACE_DDR) &&
      !(uses_global && (source.space == SPACE_GLOBAL || destination.space == SPACE_GLOBAL))))

  // One word of global memory, freely chosen, is the last row that went there.
  `LATCHED(address, any_address, reset)
  `HISTORY(stores, writes && place.space == SPACE_GLOBAL && GLOBAL_BITS'(place.address) == address, 1)
  `PREVIOUS(stored, written)
  `LATCHED(value, stored, stores[1])
  `STATE(known, 1, known || stores[1])
  `ASSERT(global_memory, known -> dut.global_words[address] == value)

  // No row stays behind in a register, and the global memory's output is read again after each write.
  `HISTORY(settled, 1, ROW)
  `HISTORY(global_write, writes && place.space == SPACE_GLOBAL, 3)
  `PREVIOUS(reread, dut.global_words[dut.global_address])
  `ASSERT(keeps_no_row, settled[2] && !taken[ROW] -> io_ddrRow == 0)
  `ASSERT(reads_again, global_write[3] -> dut.global_words_spinal_port1 == reread)

  `INVARIANT(early, (taken[ROW:1] & ~settled[ROW:1]) == 0 && (settled[ROW:1] & ~settled[ROW-1:0]) == 0)
  `INVARIANT(global_writes, dut.global_writes_past == global_write[2:1])
  `INVARIANT(gather, dut.gather_active == gathering && left <= 1 << 16 && (gathering ?
      is_source(from) && from.space != SPACE_DDR && is_destination(to) &&
      {dut.gather_cores, dut.gather_address, dut.gather_isGlobal, dut.gather_toDdr, dut.gather_more,
      dut.gather_isLast} ==
          {from.cores, from.address, from.space == SPACE_GLOBAL, to_ddr, 16'(left - 1), left == 1} :
      {dut.gather_cores, dut.gather_isGlobal} == 0))
  `INVARIANT(timelines, {dut.staying_past, dut.ending_past} ==
      {stays[ROW:1], last[ROW:1]})
  for (genvar k = 1; k <= ANSWER; k++) begin : source_line
    `INVARIANT(of_a_core, dut.ofCore_past[k-1] == (taken[k] && froms[k].space == SPACE_DATA))
    if (k < ANSWER) begin : early
      `INVARIANT(of_global_memory, dut.ofGlobal_past[k-1] == (taken[k] && froms[k].space == SPACE_GLOBAL))
    end
  end
  wire [3:1][GLOBAL_BITS-1:0] asked = {dut.global_address, dut._zz_global_address_1, dut._zz_global_address};
  for (genvar k = 1; k <= 3; k++) begin : global_line
    `INVARIANT(addresses, dut.ofGlobal_past[k-1] -> asked[k] == GLOBAL_BITS'(froms[k].address))
  end
  `INVARIANT(global_words, (dut.ofGlobal_past[3] -> dut.global_words_spinal_port1 == global_read) &&
      (settled[1] -> dut.global_word == (taken[ANSWER] && froms[ANSWER].space == SPACE_GLOBAL ? global_word : 0)))
  `INVARIANT(zero_row, taken[ROW] && froms[ROW].space == SPACE_ZERO -> row == 0)
  `INVARIANT(scatter, dut.scatter_active == is_scattering &&
      (dut.scatter_active ?
      dut.scatter_isGlobal == (scattering.space == SPACE_GLOBAL) && dut.scatter_fromDdr == (expects || arrived[1]) :
      {dut.scatter_cores, dut.scatter_isGlobal} == 0))
  `INVARIANT(one_source, expects || arrived[1] -> !copying && stays[WRITE:1] == 0)
  `INVARIANT(stepping, dut.scatter_step == writes &&
      (writes -> place == scattering && dut.scatter_row == written &&
      dut.scatter_isLast == (arrived[1] ? !expects : last[WRITE])))
  `INVARIANT(next_load, expects -> loading == after(scattering, arrived[1]))
  `INVARIANT(next_copy, copying -> to == after(scattering, $countones(stays[WRITE:1])))
  for (genvar k = 1; k <= WRITE; k++) begin : row_line
    wire has_follower = k == 1 ? copying : stays[k-1];
    `INVARIANT(consecutive, last[k] == (stays[k] && !has_follower) && (last[k] -> !copying &&
        (stays[WRITE:1] & (1 << k - 1) - 1) == 0))
    `INVARIANT(places, stays[k] && k < WRITE -> taken[k < WRITE ? k : 1] &&
        tos[k] == after(scattering, $countones(stays >> k + 1)))
  end
  `INVARIANT(global_store, stores[1] == (dut.global_writes_past[0] && dut._zz_1 == address) &&
      (stores[1] -> dut.scatter_row_regNextWhen == stored))

  `COVER(wipes_a_core, io_coreWrite_to != 0 && stays[WRITE] && froms[WRITE].space == SPACE_ZERO)
  `COVER(loads_while_it_stores, arrived[1] && taken[ROW] && io_ddrRow != 0)
  `COVER(fills_global_memory, known && value != 0)
endmodule
