package scotopic.arithmetic

import spinal.core._
import spinal.lib._

/** What to do with one product, and with the sum afterwards. It is kept, shifted or, with neither, cleared. */
case class AccumulatorStep() extends Bundle {
  val negate, keep, shift = Bool()
}

/** The signed sum T of products, in two halves that run a cycle apart as the multiplier's do.
  *
  * A step comes one cycle before its product's low half. Each half of T follows that half of the product by a cycle.
  * A step that shifts needs the next cycle free, because the low half then waits for the high one.
  *
  * T - P is the complement of ~T + P. The registers hold ~T after a negative step, so the adders only ever add.
  */
class Accumulator(wordBits: Int, lowBits: Int, highBits: Int)(implicit family: Family) extends Component {
  val io = new Bundle {
    val step = slave(Flow(AccumulatorStep()))

    /** The next step starts from zero. */
    val clear = in(Bool())

    /** Zeroes the registers that hold T. No step may follow before a `clear`. */
    val scrub = in(Bool())
    val productLow = in(UInt(lowBits bits))
    val productHigh = in(UInt(wordBits bits))
    val low = out(UInt(lowBits bits))
    val high = out(UInt(highBits bits))
  }

  val previous = RegNextWhen(io.step.payload, io.step.valid)
  when(io.clear) {
    previous.keep := False
    previous.shift := False
  }

  val valid = new Timeline(io.step.valid, 2)
  val negate = new Timeline(io.step.negate, 2)
  val keep = new Timeline(previous.keep, 1)
  val shift = new Timeline(previous.shift, 1)
  val flip = new Timeline(io.step.negate ^ (previous.negate && (previous.keep || previous.shift)), 1)

  val low = Reg(UInt(lowBits bits))
  val high = Reg(UInt(highBits bits))
  val carry, lowInverted, highInverted = Reg(Bool())
  private def base(age: Int, kept: UInt, moved: UInt): UInt = {
    val bits = kept.getWidth
    (kept & LimbMask(keep(age - 1), bits) | moved & LimbMask(shift(age - 1), bits)) ^ LimbMask(flip(age - 1), bits)
  }
  private val guardBits = highBits - wordBits
  val shifted = (high @@ low).above(wordBits)
  val lowBase = base(1, low, shifted.resize(lowBits))

  // A shift fills the rest with T's sign, which the free cycle gives time to spread.
  val highBase =
    (high.above(guardBits) & LimbMask(keep(1), wordBits) ^ LimbMask(flip(1) ^ (shift(1) && high.msb), wordBits)) @@
      base(2, high.resize(guardBits), shifted.above(lowBits))

  when(valid(1)) {
    val sum = CarrySelect.add(io.productLow, lowBase)
    low := sum.resized
    carry := sum.msb
    lowInverted := negate(1)
  }
  when(valid(2)) {
    high := CarrySelect.wrapping(io.productHigh.resize(highBits), highBase, Some(carry))
    highInverted := negate(2)
  }
  Scrub(io.scrub, low, carry)
  Scrub(io.scrub, high)

  io.low := invertedIf(lowInverted, low)
  io.high := invertedIf(highInverted, high)
}
