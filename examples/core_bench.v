// One core on its own: it computes x[0] * y[0] / R modulo 2^255 - 19, as docs/embedding.md describes it.
module core_bench;
  localparam [255:0] P = (256'd1 << 255) - 19;
  // R = 2^263 is 19 * 2^8 modulo p, so x is 6 in Montgomery form.
  localparam [255:0] X = 6 * 19 * 256, Y = 7;
  localparam [2:0] DATA = 3, PROGRAM = 4, MODULUS = 5;
  // `mac x[0] * y[0], reduce z[0]` and `ret`.
  localparam [63:0] MAC = {14'd0, 2'd1, 8'd1, 2'd2, 10'd0, 2'd1, 10'd0, 2'd3, 10'd0, 4'd1}, RET = 5;

  reg clk = 0, reset = 1, write = 0, run = 0, read = 0;
  reg [2:0] space;
  reg [10:0] address;
  reg [255:0] row;
  reg [262:0] inverse = 1;
  wire [255:0] result;
  wire answered, finished;
  always #1 clk = !clk;

  /* verilator lint_off PINMISSING */
  Core core (
      .clk(clk), .reset(reset), .io_requests_abort(1'b0),
      .io_requests_write_to(write), .io_requests_write_message_space(space),
      .io_requests_write_message_content_address(address), .io_requests_write_message_content_row(row),
      .io_requests_run_to(run), .io_requests_run_message_target(12'd0), .io_requests_run_message_count(12'd1),
      .io_requests_run_message_offsets_0(10'd10), .io_requests_run_message_offsets_1(10'd11),
      .io_requests_run_message_offsets_2(10'd12),
      .io_requests_read_to(read), .io_requests_read_message(10'd12),
      .io_reports_row_valid(answered), .io_reports_row_payload(result), .io_reports_events_0_finished(finished)
  );

  task load(input [2:0] to, input [10:0] at, input [255:0] value);
    {write, space, address, row} = {1'b1, to, at, value};
    @(negedge clk) write = 0;
  endtask

  initial begin
    // Each step of Newton's method doubles the bits of 1/p that are right.
    repeat (9) inverse = inverse * (2 - {7'd0, P} * inverse);
    repeat (4) @(negedge clk);
    reset = 0;
    load(MODULUS, 0, P);
    load(MODULUS, 1, inverse[255:0]);
    load(MODULUS, 2, {249'd0, inverse[262:256]});
    load(PROGRAM, 0, {RET, MAC, 128'd0});
    load(DATA, 10, X);
    load(DATA, 11, Y);
    run = 1;
    @(negedge clk) run = 0;
    while (!finished) @(negedge clk);
    read = 1;
    @(negedge clk) read = 0;
    repeat (2) @(negedge clk);
    if (!answered || result != 42) $fatal(1, "the core gave %0d", result);
    $display("6 * 7 = %0d", result);
    $finish;
  end

  initial #1000 $fatal(1, "the core hangs");
endmodule
