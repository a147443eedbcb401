// The decoder against isa.toml and docs/microcode.md: each command leaves once, in order, with its fields and its
// verdict.
`include "common.svh"
`include "isa.svh"

module decoder (`PORTS);
  `POWER_ON
  Decoder dut (.*);

  // A command, and whether DDR failed to give it.
  typedef logic [128:0] beat_t;

  function automatic logic [16:0] rows_of(logic [2:0] space);
    return space == SPACE_GLOBAL ? GLOBAL_WORDS : space == SPACE_DATA ? DATA_WORDS :
        space == SPACE_PROGRAM ? PROGRAM_INSTRUCTIONS / 2 : 3;
  endfunction

  function automatic logic names_cores(logic [31:0] cores);
    return cores != 0 && cores >> CORES == 0;
  endfunction

  function automatic logic is_well_formed(beat_t w);
    logic [63:0] call = w[`RUN_CALL];
    logic [2:0] from = w[`COPY_FROM], to = w[`COPY_TO];
    logic [31:0] cores = w[`COPY_CORES];
    logic source = from == SPACE_DATA ? w[`COPY_CORE] < CORES && !cores[w[`COPY_CORE]] :
        w[`COPY_CORE] == 0 && (from == SPACE_DDR || from == SPACE_GLOBAL || from == SPACE_ZERO && w[`COPY_SOURCE] == 0);
    logic destination = to == SPACE_DDR || to == SPACE_GLOBAL ? cores == 0 && from != to : names_cores(cores) &&
        (to == SPACE_DATA || to == SPACE_MODULUS || to == SPACE_PROGRAM && (from == SPACE_DDR || from == SPACE_ZERO));
    return `IS_RUN(w) && names_cores(w[`RUN_CORES]) && `IS_CALL(call) && call[`CALL_COUNT] != 0 ||
        `IS_COPY(w) && w[`COPY_LENGTH] != 0 && source && destination &&
        (w[`COPY_FILL] -> from == SPACE_DDR && to == SPACE_DATA);
  endfunction

  function automatic logic overruns(logic [2:0] space, logic [27:0] first, logic [15:0] length);
    return space != SPACE_ZERO && space != SPACE_DDR && 29'(first) + length > rows_of(space);
  endfunction

  function automatic logic [27:0] first_beat(beat_t w);
    return w[`COPY_FROM] == SPACE_DDR ? w[`COPY_SOURCE] : w[`COPY_DESTINATION];
  endfunction

  function automatic logic [28:0] last_beat(beat_t w);
    return 29'(first_beat(w)) + (w[`COPY_TO] == SPACE_PROGRAM ? 29'(w[`COPY_LENGTH]) :
        29'(w[`COPY_LENGTH]) * 29'(BEATS_PER_WORD)) - 1;
  endfunction

  function automatic logic [2:0] verdict(beat_t w, logic [BEAT_INDEX_BITS:0] beats);
    if (w[128]) return STATUS_BUS_ERROR;
    if (!is_well_formed(w)) return STATUS_BAD_COMMAND;
    if (`IS_RUN(w)) return STATUS_DONE;
    if (overruns(w[`COPY_FROM], w[`COPY_SOURCE], w[`COPY_LENGTH]) ||
        overruns(w[`COPY_TO], w[`COPY_DESTINATION], w[`COPY_LENGTH]))
      return STATUS_BAD_COMMAND;
    return (w[`COPY_FROM] == SPACE_DDR || w[`COPY_TO] == SPACE_DDR) &&
        last_beat(w) >= beats ? STATUS_OUTSIDE_WINDOW : STATUS_DONE;
  endfunction

  // The fields of a sound command, where they have the prefix `of`.
  `define FIELDS(of, w, call) (of``isRun == `IS_RUN(w) && (`IS_RUN(w) ? \
      {of``copy_cores, of``copy_sourceCore, of``copy_isFill, of``call_target, of``call_count, of``call_offsets_0, \
          of``call_offsets_1, of``call_offsets_2} == {CORES'(w[`RUN_CORES]), CORES'(0), 1'b0, call[`CALL_TARGET], \
          call[`CALL_COUNT], ADDRESS_BITS'(call[`CALL_X]), ADDRESS_BITS'(call[`CALL_Y]), \
          ADDRESS_BITS'(call[`CALL_Z])} : \
      {of``copy_from, of``copy_to, of``copy_isFill, of``copy_cores, of``copy_more, of``copy_source, \
      of``copy_destination} == \
          {w[`COPY_FROM], w[`COPY_TO], w[`COPY_FILL], CORES'(w[`COPY_CORES]), 16'(w[`COPY_LENGTH] - 1), \
          ROW_BITS'(w[`COPY_SOURCE]), ROW_BITS'(w[`COPY_DESTINATION])} && \
      of``copy_sourceCore == CORES'(32'(w[`COPY_FROM] == SPACE_DATA) << w[`COPY_CORE])))
  localparam ROW_BITS = $bits(io_commands_payload_copy_source);

  // The commands that have entered and not left, the oldest first.
  beat_t [2:0] queue;
  wire enters = io_beats_valid && io_beats_ready, leaves = io_commands_valid && io_commands_ready;
  `STATE(held, 2, held + enters - leaves)
  always_ff @(posedge aclk) begin
    if (leaves) queue[1:0] <= queue[2:1];
    if (enters) queue[held-leaves] <= {io_beats_payload_failed, io_beats_payload_data};
  end

  // A command meets the window of the cycle before it is first offered.
  `LATCHED(base, io_window_base, !io_commands_valid)
  `LATCHED(beats, io_window_beats, !io_commands_valid)
  wire beat_t oldest = queue[0];
  wire [63:0] oldest_call = oldest[`RUN_CALL];
  wire is_sound = verdict(oldest, beats) == STATUS_DONE, is_copy = is_sound && `IS_COPY(oldest);
  wire [1:0] ddr = {is_copy && oldest[`COPY_FROM] == SPACE_DDR, is_copy && oldest[`COPY_TO] == SPACE_DDR};
  `ASSERT(none_invented, io_busy == (held != 0) && (io_commands_valid -> held != 0))
  `ASSERT(status, io_commands_valid -> io_commands_payload_status == verdict(oldest, beats))
  `ASSERT(fields, io_commands_valid && is_sound -> `FIELDS(io_commands_payload_, oldest, oldest_call))
  `ASSERT(directions, io_commands_valid -> {io_commands_payload_readsDdr, io_commands_payload_writesDdr} == ddr)
  `ASSERT(span, io_commands_valid && ddr != 0 -> {io_commands_payload_span_first, io_commands_payload_span_last} ==
      {36'(base + first_beat(oldest)), 36'(base + last_beat(oldest))})

  wire beat_t parsed = queue[io_commands_valid], fetched = queue[2'(io_commands_valid)+dut.parsed_valid];
  wire [63:0] parsed_call = parsed[`RUN_CALL];
  `INVARIANT(count, held == 2'(io_commands_valid) + dut.parsed_valid + dut.fetched_valid)
  `INVARIANT(first_stage, dut.fetched_valid -> {dut.fetched_payload_failed, dut.fetched_payload_data} == fetched)
  `INVARIANT(second_stage, dut.parsed_valid ->
      {dut.parsed_payload_failed, dut.parsed_payload_isWellFormed} == {parsed[128], is_well_formed(parsed)} &&
      (is_well_formed(parsed) -> `FIELDS(dut.parsed_payload_, parsed, parsed_call)))
  `INVARIANT(ends, dut.parsed_valid && is_well_formed(parsed) && `IS_COPY(parsed) ->
      {dut.parsed_payload_sourceEnd, dut.parsed_payload_destinationEnd, dut.parsed_payload_ddrFirst,
      dut.parsed_payload_ddrLast} ==
      {29'(parsed[`COPY_SOURCE]) + parsed[`COPY_LENGTH], 29'(parsed[`COPY_DESTINATION]) + parsed[`COPY_LENGTH],
          first_beat(parsed), last_beat(parsed)})

  `COVER(runs, leaves && is_sound && `IS_RUN(oldest) && held == 3)
  `COVER(loads_a_program, leaves && ddr[1] && oldest[`COPY_TO] == SPACE_PROGRAM)
  `COVER(leaves_the_window, leaves && io_commands_payload_status == STATUS_OUTSIDE_WINDOW)
endmodule
