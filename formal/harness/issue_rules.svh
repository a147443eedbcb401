// Rules 2 to 4 of docs/microcode.md, over the last MAC_LATENCY cycles. `issue` asserts them, and `datapath` assumes
// them.
module issue_rules #(parameter bit ASSUMED = 0) (
  input aclk, reset, io_issued_valid, io_issued_payload_isMac,
  input [1:0] io_issued_payload_finish
);
  wire is_mac = io_issued_valid && io_issued_payload_isMac;
  `HISTORY(add, io_issued_valid && !io_issued_payload_isMac, MAC_LATENCY)
  `HISTORY(mac, is_mac, MAC_LATENCY)
  `HISTORY(write, is_mac && io_issued_payload_finish != FINISH_KEEP, MAC_LATENCY)
  `HISTORY(reduce, is_mac && io_issued_payload_finish == FINISH_REDUCE, MAC_LATENCY)
  `HISTORY(shift, is_mac && io_issued_payload_finish == FINISH_SHIFT, MAC_LATENCY)

  // Bit k says that the unit was taken for an instruction that wanted to issue k cycles ago.
  wire [MAC_LATENCY:0] adder_taken = write >> (MAC_LATENCY - ADD_LATENCY);
  wire [MAC_LATENCY:0] multiplier_taken = reduce >> QUOTIENT_SLOT | reduce >> PRODUCT_SLOT | shift >> 1;
  wire [MAC_LATENCY:0] quotient_taken = reduce >> (PRODUCT_SLOT - QUOTIENT_SLOT);
  `RULE(adder_is_free, (add & adder_taken) == 0)
  `RULE(multiplier_is_free, (mac & multiplier_taken) == 0)
  `RULE(quotient_slot_is_free, (reduce & quotient_taken) == 0)

  // An instruction has issued that is still in the datapath.
  wire in_flight = write[MAC_LATENCY-1:1] != 0 || add[ADD_LATENCY-1:1] != 0;

  `INVARIANT(kinds, (add & mac | write & ~mac | (reduce | shift) & ~write | reduce & shift) == 0)
endmodule
