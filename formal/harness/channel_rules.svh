// An AXI channel: VALID is low out of reset, and a transfer on offer stays unchanged until it is taken.
module channel_rules #(parameter bit ASSUMED = 0, parameter int BITS = 1) (
  input aclk, reset, valid, ready,
  input [BITS-1:0] payload
);
  wire fire = valid && ready;
  `PREVIOUS(was_reset, reset)
  `PREVIOUS(offered, payload)
  `STATE(stalled, 1, valid && !ready)
  `RULE(quiet_after_reset, was_reset -> !valid)
  `RULE(holds, stalled -> valid && payload == offered)
endmodule

`define CHANNEL(name, assumed, prefix, fields) \
  channel_rules #(assumed, $bits(fields)) name (.aclk, .reset, .valid(prefix``_valid), .ready(prefix``_ready), \
    .payload(fields));
