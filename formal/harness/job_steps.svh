// The steps of a job, beside its phases: its commands, and their stripes, rows and transfers.
wire takes_a_command = given.dut.fetcher.io_rows_valid && given.dut.fetcher.io_rows_ready ||
    given.dut.decoder.io_commands_valid && given.dut.decoder.io_commands_ready ||
    given.dut.lookahead.io_commands_valid && given.dut.lookahead.io_commands_ready;
wire moves_a_row = given.dut.mover.gather_step || given.dut.mover.scatter_step ||
    given.dut.reader.io_rows_valid && given.dut.reader.io_rows_ready || given.dut.writer.reserved_past[$left(
    given.dut.writer.reserved_past)] || given.retires;
wire steps = takes_a_command || moves_a_row || given.transfers;
