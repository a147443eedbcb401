// A job has a rank that never rises, and that each of its steps lowers. `progress` shows that steps keep coming while
// DDR answers and kernels end. So every job ends, and no core starves. All that sequencer.sv asserts is assumed here.
`include "sequencer.sv"

module ranking (`PORTS);
  sequencer given (.*);
  wire reset = given.reset;
  `include "job_steps.svh"

  `define DUT_(signal) given.dut.signal
  `define PORTS_OF(side, term) {`term(given.side``_0, `DUT_(side.ports_0)), \
      `term(given.side``_1, `DUT_(side.ports_1)), `term(given.side``_2, `DUT_(side.ports_2))}
  `define UNASKED(own, port) own.unasked
  `define OWED(own, port) own.owed
  `define UNDRAINED(own, port) {own.held, ~port.drain_row}
  `define UNADDRESSED(own, port) {pointer_t'(port.opened - own.aw_stripe), !own.aw_half}
  `define UNSENT(own, port) {pointer_t'(port.opened - own.w_stripe), ~own.w_beat}
  `define UNANSWERED(own, port) own.open_addresses
  `define UNRETIRED(own, port) own.held
  `define ROWS_LEFT(is_active, more) {is_active, is_active ? more : $bits(more)'(0)}

  // The work that is left at each stage, from the first to the last. A step takes work from one stage, and can add some
  // only to later ones. In a line of registers, the youngest counts most.
  wire [$bits(`DUT_(mover.staying_past))-1:0] staying = {<<{`DUT_(mover.staying_past)}};
  wire [$bits(`DUT_(writer.reserved_past))-1:0] reserved = {<<{`DUT_(writer.reserved_past)}};
  wire [511:0] rank = {~`DUT_(phase_1),
      `ROWS_LEFT(`DUT_(fetcher.valid), `DUT_(fetcher.rest_more)), given.commands.unasked, given.commands.owed,
      `UNDRAINED(given.commands, `DUT_(fetcher.ports_0)),
      `DUT_(decoder.fetched_valid), `DUT_(decoder.parsed_valid), `DUT_(decoder.io_commands_valid),
      `DUT_(lookahead.queue.io_occupancy),
      `ROWS_LEFT(`DUT_(reader.valid), `DUT_(reader.rest_more)),
      `PORTS_OF(reader, UNASKED), `PORTS_OF(reader, OWED), `PORTS_OF(reader, UNDRAINED),
      `ROWS_LEFT(`DUT_(mover.gather_active), `DUT_(mover.gather_more)), staying, `DUT_(mover.scatter_step), reserved,
      `PORTS_OF(writer, UNADDRESSED), `PORTS_OF(writer, UNSENT), `PORTS_OF(writer, UNANSWERED),
      `PORTS_OF(writer, UNRETIRED), `DUT_(busyCores)};

  // Only the next job starts afresh.
  `PREVIOUS(earlier_rank, rank)
  `STATE(goes_on, 1, !io_completion_valid)
  `STATE(has_stepped, 1, steps || (given.finished & given.busy) != 0)
  `ASSERT(never_rises, goes_on -> rank <= earlier_rank)
  `ASSERT(steps_are_finite, goes_on && has_stepped -> rank < earlier_rank)

  `COVER(runs_a_core, goes_on && has_stepped && given.busy != 0)
endmodule
