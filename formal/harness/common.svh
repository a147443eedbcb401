// What every harness starts from.
`include "design.svh"

// Reset is high in the first cycle alone. Every register starts with any value, so a later reset is a fresh start.
`define POWER_ON \
  logic reset = 1; \
  wire coreReset = reset; \
  always_ff @(posedge aclk) reset <= 0;

`define ASSERT(name, condition) always_comb if (!reset) name: assert (condition);
`define ASSUME(name, condition) always_comb if (!reset) name: assume (condition);
`define COVER(name, condition) always_comb if (!reset) name: cover (condition);

// An assertion about the RTL's inner state. It claims nothing of its own, and is there to carry the induction.
`define INVARIANT(name, condition) `ASSERT(name, condition)

// A rule of a contract: one proof asserts it and another assumes it, from the same text.
`define RULE(name, condition) \
  if (ASSUMED) begin : name``_is `ASSUME(name, condition) end else begin : name``_is `ASSERT(name, condition) end

// name[k] says that `now` held k cycles ago, and since reset.
`define HISTORY(name, now, length) \
  logic [length:1] name``_before; \
  wire [length:0] name = {name``_before, 1'(now)}; \
  always_ff @(posedge aclk) name``_before <= reset ? 0 : name[length-1:0];

// A register that reset clears.
`define STATE(name, bits, next) \
  logic [bits-1:0] name; \
  always_ff @(posedge aclk) name <= reset ? 0 : next;

// The value that `now` had a cycle ago.
`define PREVIOUS(name, now) \
  logic [$bits(now)-1:0] name; \
  always_ff @(posedge aclk) name <= now;

// The value that `now` had in the last cycle in which `enable` held.
`define LATCHED(name, now, enable) \
  logic [$bits(now)-1:0] name; \
  always_ff @(posedge aclk) if (enable) name <= now;
