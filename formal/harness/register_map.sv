// Every register reads as the SVD file says. Jobs and completions queue in order, and the counters count their events.
// The port is hollow, so any address and any data may come.
`include "common.svh"
`include "job_rules.svh"

module register_map (`PORTS);
  `POWER_ON
  Registers dut (.*);
  `include "generated.svh"
  localparam ASSUMED = 1;
  `include "map_rules.svh"
  `define INNER(signal) dut.port.io_inner_``signal

  wire writes;
  wire [2:0] takes = {`INNER(aw_valid) && `INNER(aw_ready), `INNER(w_valid) && `INNER(w_ready),
      `INNER(ar_valid) && `INNER(ar_ready)};
  `STATE(has, 3, takes | has & {!writes, !writes, 1'b0})
  `LATCHED(address, `INNER(aw_payload_addr), takes[2])
  `LATCHED(data, `INNER(w_payload_data), takes[1])
  `LATCHED(strobes, `INNER(w_payload_strb), takes[1])
  `LATCHED(asked, `INNER(ar_payload_addr), takes[0])
  assign writes = has[2] && has[1];
  `STATE(answers, 2, {writes, has[0]})
  `ASSERT(answers_each_access, {`INNER(b_valid), `INNER(r_valid)} == answers &&
      {`INNER(b_payload_resp), `INNER(r_payload_resp)} == 0)
  `ASSERT(takes_each_access, {`INNER(aw_ready), `INNER(w_ready), `INNER(ar_ready)} == (~has | {writes, writes, 1'b1}))

  wire [31:0] mask = {{8{strobes[3]}}, {8{strobes[2]}}, {8{strobes[1]}}, {8{strobes[0]}}};
  `define WRITTEN(name, bits, offset) `STATE(name, bits, writes && address == offset ? name & ~mask | data & mask : \
      name)
  `define PULSE(name, offset) `STATE(name, 1, writes && address == offset && data[0] && mask[0] && !name)
  `WRITTEN(base_low, 32, WINDOW_BASE_LOW)
  `WRITTEN(base_high, 8, WINDOW_BASE_HIGH)
  `WRITTEN(beats, 32, WINDOW_BEATS)
  `WRITTEN(first, 32, JOB_FIRST)
  `WRITTEN(commands, 32, JOB_COMMANDS)
  `WRITTEN(cycle_limit, 32, JOB_CYCLE_LIMIT)
  `WRITTEN(interrupts, 1, INTERRUPT_ENABLE)
  `PULSE(submits, JOB_SUBMIT)
  `PULSE(pops, COMPLETION_POP)
  localparam [31:0] MOST = 1 << BEAT_INDEX_BITS;
  `ASSERT(window, io_window_base == {base_high, base_low[31:4]} && io_window_beats == (beats > MOST ? MOST : beats))

  // A job has one place from its submission until its completion is popped. Each queue takes two cycles.
  localparam DEPTH = 4;
  logic [DEPTH-1:0][95:0] jobs;
  logic [DEPTH-1:0][66:0] completions;
  wire is_full, is_completed;
  `STATE(submitted, 3, submitted + (submits && !is_full))
  `STATE(finished, 3, finished + io_completion_valid)
  `STATE(popped, 3, popped + (pops && is_completed))
  `STATE(offered, 3, submitted)
  `STATE(shown, 3, finished)
  always_ff @(posedge aclk) begin
    if (submits && !is_full) jobs[2'(submitted)] <= {cycle_limit, commands, first};
    if (io_completion_valid)
      completions[2'(finished)] <= {io_completion_payload_command, io_completion_payload_cycles,
      io_completion_payload_status};
  end
  assign is_full = 3'(submitted - popped) == DEPTH, is_completed = shown != popped;
  wire [66:0] oldest = completions[2'(popped)];
  job_rules rules (.*);
  `ASSERT(offers_jobs_in_order, io_job_valid == (offered != finished) && (io_job_valid ->
      {io_job_payload_cycleLimit, io_job_payload_commands, io_job_payload_first} == jobs[2'(finished)]))
  `ASSERT(pins, io_interrupt == (interrupts && is_completed) && io_busy ==
      (io_job_valid || submitted != popped && !is_completed))

  // In the order of their addresses. A total lags its events by two cycles, and a read by one more.
  localparam COUNTERS = 6;
  logic [COUNTERS-1:0][63:0] totals;
  logic [COUNTERS-1:0][7:0] events;
  always_ff @(posedge aclk) begin
    events <= {8'($countones(io_activity_writeBeats)), 8'($countones(io_activity_readBeats)),
        8'($countones(io_activity_issuing)),
        8'($countones(io_activity_multiplying)), 8'($countones(io_activity_runningCores)), 8'(io_job_valid)};
    for (int k = 0; k < COUNTERS; k++) totals[k] <= totals[k] + events[k];
    if (reset) {totals, events} <= 0;
  end
  `PREVIOUS(counted, totals)

  logic [31:0] value;
  always_comb
    case (asked & ~12'd3)
      ID: value = FABRIC_ID;
      GEOMETRY: value = {8'(DEPTH), 8'(CORES), 16'(W)};
      GLOBAL_WORDS_REGISTER: value = GLOBAL_WORDS;
      MEGAHERTZ: value = io_megahertz;
      WINDOW_BASE_LOW: value = base_low;
      WINDOW_BASE_HIGH: value = base_high;
      WINDOW_BEATS: value = beats;
      JOB_FIRST: value = first;
      JOB_COMMANDS: value = commands;
      JOB_CYCLE_LIMIT: value = cycle_limit;
      JOB_SUBMIT: value = submits;
      QUEUE: value = {is_completed, io_busy, is_full};
      COMPLETION_STATUS: value = oldest[2:0];
      COMPLETION_CYCLES: value = oldest[34:3];
      COMPLETION_COMMAND: value = oldest[66:35];
      COMPLETION_POP: value = pops;
      INTERRUPT_ENABLE: value = interrupts;
      INTERRUPT_LEVEL: value = io_interrupt;
      default:
        value = asked >= BUSY_CYCLES_LOW && asked < BUSY_CYCLES_LOW + 8 * COUNTERS ?
            counted[32*4'(asked >> 2)+:32] : 0;
    endcase
  `PREVIOUS(answer, value)
  `PREVIOUS(is_void, !is_completed && (asked & ~12'd3) inside {COMPLETION_STATUS, COMPLETION_CYCLES,
      COMPLETION_COMMAND})
  `ASSERT(reads_its_register, answers[0] && !is_void -> `INNER(r_payload_data) == answer)

  `INVARIANT(accesses, {dut.map_axiAw_valid, dut.map_axiW_valid, dut.map_axiAr_valid} == has &&
      (has[2] -> dut.map_axiAw_payload_addr == address) && (has[0] -> dut.map_axiAr_payload_addr == asked) &&
      (has[1] -> {dut.map_axiW_payload_data, dut.map_axiW_payload_strb} == {data, strobes}))
  `INVARIANT(settings, {dut.window_base_low, dut.window_beats, dut.job_first, dut.job_commands, dut.job_cycle_limit,
      dut.interrupt_enable, dut.job_submit, dut.completion_pop} ==
      {base_low, beats, first, commands, cycle_limit, interrupts, submits, pops})
  `define AGE(pointer) 3'(pointer - popped)
  `define POINTERS(queue) {queue.logic_ptr_push, queue.logic_ptr_pop, queue.logic_ptr_popOnIo}
  `INVARIANT(queues, dut.held_value == `AGE(submitted) && `AGE(submitted) <= DEPTH && `AGE(offered) <=
      `AGE(submitted) &&
      `AGE(finished) <= `AGE(offered) && `AGE(shown) <= `AGE(finished) &&
      `POINTERS(dut.jobs) == {submitted, 3'(finished + io_job_valid), finished} &&
      `POINTERS(dut.completions) == {finished, 3'(popped + is_completed), popped} &&
      dut.completions.io_pop_valid == is_completed &&
      (is_completed -> dut.completions.logic_ram_spinal_port1 == oldest))
  for (genvar k = 0; k < DEPTH; k++) begin : place
    `INVARIANT(kept, (2'(k - popped) < `AGE(submitted) -> dut.jobs.logic_ram[k] == jobs[k]) &&
        (2'(k - popped) < `AGE(finished) -> dut.completions.logic_ram[k] == completions[k]))
  end
  `INVARIANT(counters, totals == {dut.write_beats, dut.read_beats, dut.instructions, dut.multiplier_slots,
      dut.core_cycles, dut.busy_cycles} && events == `EVENTS && (has[0] && 4'(asked >> 2) < 2 * COUNTERS ->
      dut.chosenCounter == counted[32*4'(asked >> 2)+:32]))

  `COVER(reads_a_completion, answers[0] && asked == COMPLETION_CYCLES && !is_void && answer == 7)
  `COVER(counts, answers[0] && asked == READ_BEATS_LOW && answer == 5)
endmodule
