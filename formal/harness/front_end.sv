// The front end against an interpreter of isa.toml, for any program: what it hands on, where it goes, and when.
`include "common.svh"
`include "isa.svh"

module front_end (`PORTS, input [10:0] any_row);
  `POWER_ON
  FrontEnd dut (.*);

  // As the RTL packs it.
  typedef struct packed {
    logic [11:0] remaining;
    logic [12:0] resume;
    logic [11:0] entry;
    logic [3:1][ADDRESS_BITS-1:0] bases;
  } frame_t;

  // The architectural state. `due` counts the cycles until the next instruction, after a jump.
  frame_t [CALL_DEPTH-1:0] frames;
  logic [$clog2(CALL_DEPTH)-1:0] depth;
  logic [12:0] pc;
  logic [3:1] indexed;
  logic [1:0] due;
  // After a fault or an abort, the run has no meaning, and only has to end.
  logic running, broken;

  // `core` asserts these.
  `ASSUME(starts_when_idle, io_run_valid -> !dut.active && !io_decoding)
  `ASSUME(loads_when_idle, io_load_valid -> !dut.active && !io_run_valid)

  function automatic logic [63:0] at(logic [12:0] address);
    logic [127:0] row = dut.program_1[address[11:1]];
    return address[0] ? row[127:64] : row[63:0];
  endfunction

  wire frame_t frame = frames[depth];
  function automatic logic [ADDRESS_BITS-1:0] resolved(logic [11:0] operand);
    return operand[`OPERAND_OFFSET] + (operand[`OPERAND_BASE] == BASE_ABSOLUTE ? 10'd0 :
        frame.bases[operand[`OPERAND_BASE]]);
  endfunction
  function automatic logic moves(logic [11:0] operand);
    return operand[`OPERAND_BASE] != BASE_ABSOLUTE && indexed[operand[`OPERAND_BASE]];
  endfunction

  wire [63:0] word = at(pc);
  wire is_mac = `IS_MAC(word), is_add = `IS_ADD(word), is_sub = `IS_SUB(word), is_index = `IS_INDEX(word);
  wire is_call = `IS_CALL(word), is_return = `IS_RET(word), is_arithmetic = is_mac || is_add || is_sub || is_index;
  wire is_legal = pc < PROGRAM_INSTRUCTIONS && (is_add || is_sub || is_index || is_return ||
      is_mac && (word[`MAC_FINISH] != FINISH_KEEP || word[`MAC_DST] == 0) || is_call && word[`CALL_COUNT] != 0);
  wire decodes = running && due == 0, executes = decodes && is_legal && (io_hasRoom || !is_arithmetic);
  wire is_bad = decodes && !is_legal, overflows = executes && is_call && depth == CALL_DEPTH - 1;
  wire ends = executes && is_return && frame.remaining == 1 && depth == 0;

  always_ff @(posedge aclk) begin
    if (due != 0) due <= due - 1;
    if (executes && is_arithmetic) pc <= pc + 1;
    if (executes && is_index) indexed <= word[`INDEX_BASES];
    if (executes && !is_arithmetic) due <= CONTROL_CYCLES - 1;
    if (executes && is_call) begin
      frames[depth+1] <= {word[`CALL_COUNT], 13'(pc + 1), word[`CALL_TARGET],
          resolved(word[`CALL_Z]), resolved(word[`CALL_Y]), resolved(word[`CALL_X])};
      depth <= depth + 1;
      pc <= word[`CALL_TARGET];
    end
    if (executes && is_return && frame.remaining != 1) begin
      frames[depth] <= {12'(frame.remaining - 1), frame.resume, frame.entry, 10'(frame.bases[BASE_Z] + word[`RET_Z]),
          10'(frame.bases[BASE_Y] + word[`RET_Y]), 10'(frame.bases[BASE_X] + word[`RET_X])};
      pc <= frame.entry;
    end
    if (executes && is_return && frame.remaining == 1) begin
      depth <= depth - 1;
      pc <= frame.resume;
    end
    if (ends || is_bad || overflows || io_abort) running <= 0;
    if (is_bad || overflows || io_abort && running) broken <= 1;
    if (io_run_valid) begin
      frames[0] <= {io_run_payload_count, dut.frame_resume, io_run_payload_target,
          io_run_payload_offsets_2, io_run_payload_offsets_1, io_run_payload_offsets_0};
      {depth, indexed, running, broken} <= 2'b10;
      pc <= io_run_payload_target;
      due <= CONTROL_CYCLES - 1;
    end
    if (reset) {running, broken} <= 0;
  end

  wire offers = executes && is_arithmetic;
  wire [3*ADDRESS_BITS-1:0] addresses = {io_decoded_payload_dst, io_decoded_payload_a, io_decoded_payload_b};
  wire [2:0] moved = {io_decoded_payload_movesDst, io_decoded_payload_movesA, io_decoded_payload_movesB};
  `define OPERANDS(operation) \
    (addresses == {resolved(word[`operation``_DST]), resolved(word[`operation``_A]), \
        resolved(word[`operation``_B])} && \
    moved == {moves(word[`operation``_DST]), moves(word[`operation``_A]), moves(word[`operation``_B])})
  `ASSERT(offers_each_once, !broken -> io_decoded_valid == offers)
  `ASSERT(operation, offers -> {io_decoded_payload_isMac, io_decoded_payload_isIndex, io_decoded_payload_negate} ==
      {is_mac, is_index, is_sub || is_mac && word[`MAC_NEGATE]})
  `ASSERT(scale_and_finish, offers && is_mac ->
      {io_decoded_payload_scale, io_decoded_payload_finish} == {word[`MAC_SCALE], word[`MAC_FINISH]})
  `ASSERT(operands, offers && !is_index -> (is_mac ? `OPERANDS(MAC) : is_add ? `OPERANDS(ADD) : `OPERANDS(SUB)))
  `ASSERT(lane, offers && is_index -> addresses == {3{resolved(word[`INDEX_A])}} && moved == 0 &&
      $clog2(LANES)'(io_decoded_payload_scale) == word[`INDEX_LANE])

  `HISTORY(bad, is_bad, 1)
  `HISTORY(overflow, overflows, 1)
  `HISTORY(was_broken, broken, 2)
  `HISTORY(ran, running, CONTROL_CYCLES - 1)
  `HISTORY(run, io_run_valid, 1)
  `ASSERT(reports_faults, !was_broken[1] -> {io_badInstruction, io_callOverflow} == {bad[1], overflow[1]})
  `ASSERT(stops_after_a_fault, broken && was_broken[1] -> !dut.active && !io_decoded_valid)
  `ASSERT(tells_while_it_fetches, io_isActive == dut.active)
  `ASSERT(is_decoding, was_broken == 0 -> io_decoding == ran[CONTROL_CYCLES-1])

  // One row, freely chosen, holds what was last loaded there.
  `LATCHED(row, any_row, reset)
  wire loads = io_load_valid && io_load_payload_address == row;
  `LATCHED(loaded, io_load_payload_row, loads)
  `STATE(known, 1, known || loads)
  `ASSERT(keeps_its_program, known -> dut.program_1[row] == loaded)

  wire [1:0] ahead = CONTROL_CYCLES - 1 - due;
  wire [12:0] fetched = pc + ahead - 1;
  wire frame_t caller = {dut.caller_remaining, dut.caller_resume, dut.caller_entry, dut.caller_bases_2,
      dut.caller_bases_1, dut.caller_bases_0};
  `INVARIANT(modes, !(running && broken) && (!broken -> dut.active == running) && (dut.active -> running || bad[1] ||
      overflow[1]))
  `INVARIANT(pipeline, (dut.valid -> dut.fetch_valid && dut.active_delay_2) && (dut.fetch_valid -> dut.active &&
      dut.active_delay_1))
  `INVARIANT(flags, (bad[1] || overflow[1] -> broken && !was_broken[1]) && (io_badInstruction || io_callOverflow ->
      broken))
  `INVARIANT(delays, was_broken[1:0] == 0 -> dut.active_delay_1 == ran[1])
  `INVARIANT(state, running -> {dut.depth, dut.indexed} == {depth, indexed} && frame == {dut.frame_remaining,
      dut.frame_resume, dut.frame_entry, dut.frame_bases_2, dut.frame_bases_1, dut.frame_bases_0})
  `INVARIANT(position, running -> due < CONTROL_CYCLES && dut.pc == 13'(pc + ahead) &&
      {dut.fetch_valid, dut.valid} == {ahead >= 2'd1, ahead >= 2'd2})
  `INVARIANT(fetched_row, running && ahead >= 1 -> dut.fetch_address == fetched &&
      dut.program_1_spinal_port1 == dut.program_1[fetched[11:1]])
  `INVARIANT(decoded_word, decodes -> {dut.address, dut.word, dut.isLegal} == {pc, word, is_legal} && (is_legal ->
      {dut.kind_isArithmetic, dut.kind_isIndex, dut.kind_isCall, dut.kind_isReturn} ==
      {is_arithmetic, is_index, is_call, is_return}))
  `INVARIANT(prepared, running && ahead >= 1 -> {dut.repeats, dut.isOutermost} == {frame.remaining != 1, depth == 0} &&
      (depth != 0 -> caller == frames[depth-1]))
  for (genvar k = 0; k < CALL_DEPTH - 1; k++) begin : stack
    `INVARIANT(callers, running && k < depth -> dut.callers[k] == frames[k])
  end

  `COVER(returns_to_a_caller, executes && is_return && depth == 1 && frame.remaining == 1)
  `COVER(moves_an_operand, offers && is_mac && moved == 3'b010 && word[`MAC_SCALE] == 127)
  `COVER(waits_for_room, decodes && is_legal && !executes)
  `COVER(faults, io_badInstruction)
endmodule
