package scotopic.core

import spinal.core._

/** A wire for a core's clock. In Verilator alone it stops that clock while the core is idle, which spares its time.
  *
  * Nothing in a core changes once its pipelines have run empty, and that takes less than the 64 cycles that it waits.
  */
class Doze extends BlackBox {
  val clock, awake = in(Bool())
  val coreClock = out(Bool())

  setInlineVerilog("""module Doze (
      |  input  wire clock,
      |  input  wire awake,
      |  output wire coreClock
      |);
      |`ifdef VERILATOR
      |  reg [6:0] idle;
      |  always @(negedge clock) idle <= awake ? 7'd0 : idle + {6'd0, !idle[6]};
      |  assign coreClock = clock && !idle[6];
      |`else
      |  assign coreClock = clock;
      |`endif
      |endmodule
      |""".stripMargin)
}
