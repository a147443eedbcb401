package scotopic

import spinal.core._

/** Pipelined arithmetic that knows nothing of instructions. */
package object arithmetic {
  def invertedIf(invert: Bool, value: UInt): UInt = Mux(invert, ~value, value)
  def zeroUnless(pass: Bool, value: UInt): UInt = Mux(pass, value, U(0, value.getWidth bits))

  implicit class UIntSlices(private val value: UInt) extends AnyVal {

    /** The bits from `position` up. Unlike a shift, this gives Verilog whose widths agree. */
    def above(position: Int): UInt = value(value.high downto position)
  }
}
